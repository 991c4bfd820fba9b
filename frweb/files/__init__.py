"""Stored files: a row with a hash for each object in Django's storage."""
