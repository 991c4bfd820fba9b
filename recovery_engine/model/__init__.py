"""The template grid, the face model and its file."""
