"""Weighted linear recovery and learning. Imports nothing but NumPy and SciPy."""

from recovery_engine.solvers.basis import Basis

__all__ = ["Basis"]
