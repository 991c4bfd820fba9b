"""Learns the keypoint network, which finds a head from any side. docs/method/keypoints.md has the method."""
