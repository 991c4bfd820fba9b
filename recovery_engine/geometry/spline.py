"""The thin-plate spline."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy


class Spline:
    """Carries values from (n, 2) `source` to (m, 2) `target` points. Both stay fixed, so it is quick."""

    def __init__(self, source: np.ndarray, target: np.ndarray) -> None:
        self._centre, self._size = source.mean(0), source.std(0).mean()
        self._source = (source - self._centre) / self._size
        self._at_source = self._design(source)
        self._at_target = self._design(target).astype(np.float32)

    def _design(self, points: np.ndarray) -> np.ndarray:
        points = (points - self._centre) / self._size
        squared = cdist(points, self._source, "sqeuclidean")
        return np.column_stack([xlogy(squared, squared) / 2, np.ones(len(points)), points])

    def __call__(self, values: np.ndarray, smoothing: np.ndarray | float = 0.0) -> np.ndarray:
        """(n, c) values to (m, c). With smoothing 0 a point is met exactly; with infinity it is ignored."""
        n_points = len(self._source)
        smoothing = np.broadcast_to(smoothing, n_points)
        used = np.flatnonzero(np.isfinite(smoothing))
        columns = np.r_[used, n_points : n_points + 3]
        upper = self._at_source[np.ix_(used, columns)]
        upper[np.diag_indices(len(used))] += smoothing[used]
        system = np.block([[upper], [upper[:, -3:].T, np.zeros((3, 3))]])
        weights = np.zeros((n_points + 3, values.shape[1]), np.float32)
        weights[columns] = np.linalg.solve(system, np.pad(values[used], ((0, 3), (0, 0))))
        return self._at_target @ weights
