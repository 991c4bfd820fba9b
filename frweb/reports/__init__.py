"""Frozen PDF reports and disclosure bundles."""
