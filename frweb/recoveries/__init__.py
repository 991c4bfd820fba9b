"""Runs of the engine: their inputs, their face models, and the files that they made."""
