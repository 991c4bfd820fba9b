"""Compares faces by how one deforms into the other. See docs/method/deformation.md."""

from recovery_engine.deformation.explanation import Explanation, Geodesic, explain, geodesic

__all__ = ["Explanation", "Geodesic", "explain", "geodesic"]
