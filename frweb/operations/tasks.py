"""A worker finds an app's jobs in this module."""

from frweb.operations.erasure import tasks  # noqa: F401
