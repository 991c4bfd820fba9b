"""The stages of a recovery in order, their result and warnings, batches and replay."""
