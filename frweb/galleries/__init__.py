"""The organisation's enrolled people, their photos and templates."""
