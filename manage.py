#!/usr/bin/env python
"""Django's command line, on the same data folder as `frweb serve`."""

import os
import sys

from django.core.management import execute_from_command_line

from frweb.core.errors import RefusedError

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "frweb.settings")
    try:
        execute_from_command_line(sys.argv)
    except RefusedError as error:  # of the environment, as the settings are read
        sys.exit(str(error))
