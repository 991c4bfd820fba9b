"""Repeats a recovery from its exact inputs, and measures how far the result is from the recorded one."""
