"""The landmarks and hidden area of each face, revision by revision."""
