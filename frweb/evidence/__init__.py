"""Original photos, and the faces in them."""
