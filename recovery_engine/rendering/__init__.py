"""Drawing meshes without a GPU or a display."""
