"""The checks of `frweb verify`. None takes a lock, and only the deletion of strays writes."""
