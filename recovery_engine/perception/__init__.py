"""The pretrained networks and their store."""
