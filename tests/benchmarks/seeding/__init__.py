"""Fills a throw-away install with copies of its few real results. It runs with that install's settings."""
