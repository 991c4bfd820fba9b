"""Compares faces by how one must be warped to become the other."""
