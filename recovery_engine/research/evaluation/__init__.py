"""Protocols, metrics, plots and contact sheets."""
