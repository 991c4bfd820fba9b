"""Masks of what hides the face: found by a small network, or grown from scribbles."""
