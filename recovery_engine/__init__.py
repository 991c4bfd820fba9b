"""Recovers a frontal, textured 3D face from a photo."""
