"""Learns the network that finds what hides a face."""
