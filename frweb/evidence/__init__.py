"""Original photos and scans, and the faces in them."""
