"""Learns the network that completes hidden and tiny faces."""
