"""The web workbench and the `frweb` command."""
