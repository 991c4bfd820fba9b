"""The web workbench and the `frweb` command."""

import gc

# At Python's default, collecting takes a quarter of the time to start, and a third of a migration's.
gc.set_threshold(20_000)
