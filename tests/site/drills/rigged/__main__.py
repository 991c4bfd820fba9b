import os
import runpy

from django.conf import settings

from frweb.jobs import supervisor

SETTINGS = f"{__package__}.settings"

os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS
assert settings.GATES  # loads them, before the command names its own
supervisor.COMMAND = (*supervisor.COMMAND, "--settings", SETTINGS)
runpy.run_module("frweb", run_name="__main__")
