import os
from pathlib import Path

from frweb.settings import *  # noqa: F403

INSTALLED_APPS = [*INSTALLED_APPS, __package__]  # noqa: F405
ROOT_URLCONF = f"{__package__}.urls"
JOB_HEARTBEAT_SECONDS = 1
GATES = Path(os.environ["DRILL_GATES"])
