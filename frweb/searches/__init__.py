"""Searches of a gallery and comparisons of two faces, with their error rates."""
