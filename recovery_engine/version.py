"""The release that results and face models record."""

from importlib.metadata import version

VERSION = version("frweb")
