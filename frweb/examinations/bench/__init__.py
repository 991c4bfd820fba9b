"""The comparison bench: the originals in true pixels, the re-posed reference, and explanations."""
