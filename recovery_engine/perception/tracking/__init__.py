"""Follows faces through a video. In doubt a track ends, since one that jumps would blend two people."""
