"""The `frweb` command. Engine commands start without Django or a database."""
