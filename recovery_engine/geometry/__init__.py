"""Cameras, splines and meshes."""
