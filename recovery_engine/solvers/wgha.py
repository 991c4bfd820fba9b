"""The weighted generalised Hebbian algorithm: a principal subspace from incomplete data, in batches."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

_CG_STEPS = 6
# The rate is 1 for this many batches and then falls as 1 / t. A geometric fall stops learning too soon.
_WARM_STEPS = 12


@dataclass(frozen=True)
class Subspace:
    directions: np.ndarray
    """(k, d) orthonormal rows."""
    covariance: np.ndarray
    """(k, k) of the coefficients."""
    n_steps: int = 0

    @classmethod
    def random(cls, n_components: int, dimension: int, rng: np.random.Generator) -> "Subspace":
        directions = _orthonormal(rng.standard_normal((n_components, dimension), np.float32))[0]
        return cls(directions, np.eye(n_components))

    def principal_components(self) -> np.ndarray:
        """(k, d) rows, each one standard deviation long, the longest first."""
        variances, axes = np.linalg.eigh(self.covariance)
        return (axes * np.sqrt(variances.clip(0))).T[::-1].astype(np.float32) @ self.directions


def hebbian_step(subspace: Subspace, m: np.ndarray, w: np.ndarray, ridge: float = 0.02) -> Subspace:
    """Project the batch, move the basis along its weighted error, and make it orthonormal again.

    The plain Hebbian step is as slow for weak components as they are weak. Dividing it by the
    coefficients' covariance lets all learn at one rate.
    """
    rate = min(1.0, _WARM_STEPS / (subspace.n_steps + 1))
    squared = w * w
    squared /= max(float(squared.max()), 1e-12)
    coefficients = project(subspace.directions, m, squared, ridge * float(squared.mean()))
    error = squared * (m - coefficients @ subspace.directions)
    memory = min(rate, len(m) / (2 * len(subspace.covariance))) if subspace.n_steps else 1.0
    covariance = (1 - memory) * subspace.covariance + memory * (coefficients.T @ coefficients / len(m))
    floor = 1e-6 * np.trace(covariance) / len(covariance) + 1e-20
    whitened = np.linalg.solve(covariance + floor * np.eye(len(covariance)), coefficients.T).astype(
        np.float32
    )
    # An entry that few faces show would otherwise hardly learn.
    coverage = np.maximum(squared.mean(0), 0.25)
    directions, mixing = _orthonormal(subspace.directions + memory * (whitened @ error) / (len(m) * coverage))
    return Subspace(directions, mixing @ covariance @ mixing.T, subspace.n_steps + 1)


def project(directions: np.ndarray, m: np.ndarray, squared: np.ndarray, ridge: float) -> np.ndarray:
    """Weighted projection of a whole batch by conjugate gradients, with no k x k system for each face."""
    residual = (squared * m) @ directions.T
    solution, search = np.zeros_like(residual), residual.copy()
    size = (residual**2).sum(1, keepdims=True)
    for _ in range(_CG_STEPS):
        product = (squared * (search @ directions)) @ directions.T + ridge * search
        step = size / ((search * product).sum(1, keepdims=True) + 1e-30)
        solution += step * search
        residual -= step * product
        previous, size = size, (residual**2).sum(1, keepdims=True)
        search = residual + size / (previous + 1e-30) * search
    return solution


def _orthonormal(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gram-Schmidt by Cholesky: orthonormal rows Q, and the R for which rows = R' Q."""
    precise = rows.astype(np.float64)
    upper = cholesky(precise @ precise.T)
    inverse = solve_triangular(upper, np.eye(len(upper)), trans="T")
    return (inverse @ precise).astype(np.float32), upper
