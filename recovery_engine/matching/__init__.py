"""Compares and searches faces, and says how often a stranger scores as high."""
