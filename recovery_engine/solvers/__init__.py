"""Weighted linear recovery and learning. Imports nothing but NumPy and SciPy."""

from recovery_engine.solvers.basis import Basis
from recovery_engine.solvers.lasso import lasso_from_gram
from recovery_engine.solvers.ridge import ridge_from_gram

__all__ = ["Basis", "lasso_from_gram", "ridge_from_gram"]
