"""The comparison bench: the originals in true pixels, the matched reference, and explanations."""
