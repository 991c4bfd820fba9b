"""Settings of the workbench. docs/operations.md lists the environment variables."""

from frweb.core.settings import *  # noqa: F403
from frweb.settings.accounts import *  # noqa: F403
from frweb.settings.api import *  # noqa: F403
from frweb.settings.backends import *  # noqa: F403
from frweb.settings.deployment import *  # noqa: F403
from frweb.settings.jobs import *  # noqa: F403
from frweb.settings.site import *  # noqa: F403
