"""All of the engine that the Django apps may import, by subject."""
