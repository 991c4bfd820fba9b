"""Original photos, scans and videos, the frames taken from those, and the faces in them."""
