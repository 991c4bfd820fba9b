"""Erasing a case or a person."""
