"""Measures whole installs of frweb, which it starts itself on loopback. See docs/operations/sizing.md."""
