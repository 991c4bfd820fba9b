"""Runs of the engine, and the files that they made."""
