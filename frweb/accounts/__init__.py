"""Users, and the one-time links at which they set a password."""
