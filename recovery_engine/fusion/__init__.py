"""Registers many frames of one face, and makes one picture of them. See docs/method/video.md."""
