"""What a user is told in the app."""
