"""The texture atlas and its provenance."""
