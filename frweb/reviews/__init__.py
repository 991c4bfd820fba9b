"""Teamwork on annotations: assignment, review, comments, consensus and exchange."""
