"""Backing an install up, and restoring it."""
