"""Making a face model from photos and a 3D head model."""
