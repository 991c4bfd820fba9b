"""Camera, shape and expression from landmarks."""
