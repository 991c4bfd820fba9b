"""Users, and the ways in which they and their scripts log in."""
