"""Landmarks and masks in the formats of other annotation tools."""
