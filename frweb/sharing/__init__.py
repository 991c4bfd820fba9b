"""Links to one 3D face, for people with no account."""
