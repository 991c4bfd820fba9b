"""The weighted generalised Hebbian algorithm: a principal subspace from incomplete data, in batches."""

from dataclasses import dataclass, replace

import numpy as np

from recovery_engine.solvers.devices import Array, Device, device_of, in_batches, ratio, row_dots

_CG_STEPS = 6
# The rate is 1 for this many batches and then falls as 1 / t. A geometric fall stops learning too soon.
_WARM_STEPS = 12


@dataclass(frozen=True)
class Subspace:
    directions: Array
    """(k, d) orthonormal rows."""
    covariance: Array
    """(k, k) of the coefficients."""
    n_steps: int = 0

    @classmethod
    def random(cls, n_components: int, dimension: int, rng: np.random.Generator) -> "Subspace":
        directions = _orthonormal(rng.standard_normal((n_components, dimension), np.float32))[0]
        return cls(directions, np.eye(n_components))

    def on(self, device: Device) -> "Subspace":
        """It learns where it lives, wherever its batches come from."""
        return replace(self, directions=device.put(self.directions), covariance=device.put(self.covariance))

    def principal_components(self) -> Array:
        """(k, d) rows, each one standard deviation long, the longest first."""
        xp = device_of(self.directions).xp
        variances, axes = xp.linalg.eigh(self.covariance)
        mixing = xp.flip((axes * xp.sqrt(xp.maximum(variances, 0.0))).T, axis=0)
        return xp.astype(mixing, xp.float32) @ self.directions


def hebbian_step(subspace: Subspace, m: Array, w: Array, ridge: float = 0.02) -> Subspace:
    """Project the batch, move the basis along its weighted error, and make it orthonormal again.

    The plain Hebbian step is as slow for weak components as they are weak. Dividing it by the
    coefficients' covariance lets all learn at one rate.
    """
    device, n_faces, k = device_of(subspace.directions), m.shape[0], subspace.covariance.shape[0]
    xp = device.xp
    second_moment, pull, coverage = _statistics(subspace.directions, m, w, ridge)
    rate = min(1.0, _WARM_STEPS / (subspace.n_steps + 1))
    memory = min(rate, n_faces / (2 * k)) if subspace.n_steps else 1.0
    covariance = (1 - memory) * subspace.covariance + memory * xp.astype(second_moment, xp.float64)
    floor = 1e-6 * xp.sum(covariance * device.eye(k)) / k + 1e-20
    whitening = xp.astype(memory * xp.linalg.inv(covariance + floor * device.eye(k)), xp.float32)
    moved = whitening @ pull
    # An entry that few faces show would otherwise hardly learn.
    moved /= xp.maximum(coverage, 0.25)
    moved += subspace.directions
    directions, mixing = _orthonormal(moved)
    return Subspace(directions, mixing @ covariance @ mixing.T, subspace.n_steps + 1)


def _statistics(directions: Array, m: Array, w: Array, ridge: float) -> list[Array]:
    """Means over the batch: c c', c times the weighted error, and the squared weight of each entry."""
    device, xp = device_of(directions), device_of(w).xp
    unit = max(float(xp.max(xp.abs(w))), 1e-6)
    ridge *= float(xp.mean(row_dots(w, w))) / w.shape[1] / unit**2

    def sums(span: slice) -> tuple[Array, Array, Array]:
        faces, squared = device.put(m[span, :], "float32"), (device.put(w[span, :], "float32") / unit) ** 2
        coefficients = project(directions, faces, squared, ridge)
        error = faces - coefficients @ directions
        error *= squared
        shares = coefficients.T / m.shape[0]
        return shares @ coefficients, shares @ error, device.xp.sum(squared, axis=0) / m.shape[0]

    return [sum(parts[1:], parts[0]) for parts in zip(*in_batches(sums, m.shape[0], m.shape[0]), strict=True)]


def project(directions: Array, m: Array, squared: Array, ridge: float) -> Array:
    """Weighted projection of a whole batch by conjugate gradients, with no k x k system for each face."""
    residual = search = (squared * m) @ directions.T
    solution, size = device_of(residual).xp.zeros_like(residual), row_dots(residual, residual)
    for _ in range(_CG_STEPS):
        faces = search @ directions
        faces *= squared
        product = faces @ directions.T + ridge * search
        step = ratio(size, row_dots(search, product))
        solution, residual = solution + step * search, residual - step * product
        previous, size = size, row_dots(residual, residual)
        search = residual + ratio(size, previous) * search
    return solution


def _orthonormal(rows: Array) -> tuple[Array, Array]:
    """Gram-Schmidt by Cholesky: orthonormal rows Q, and the R for which rows = R' Q."""
    xp = device_of(rows).xp
    precise = xp.astype(rows, xp.float64)
    lower = xp.linalg.cholesky(precise @ precise.T)
    return xp.astype(xp.linalg.inv(lower) @ precise, xp.float32), lower.T
