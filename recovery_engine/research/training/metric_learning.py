"""Two supervised metrics. Each takes (n, d) rows with their people, and gives a (d, d) map of rows."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from sklearn.neighbors import NearestNeighbors

_N_TARGETS, _N_IMPOSTORS, _ITERATIONS = 3, 12, 30


def cfa(rows: np.ndarray, people: np.ndarray, ridge: float) -> np.ndarray:
    """Class-dependent feature analysis: a filter for each person, to give 1 on their rows and 0 on others.

    The map gives the same products as the filters' outputs, in d numbers, and holds nobody's own filter.
    """
    sums = np.zeros((people.max() + 1, rows.shape[1]))
    np.add.at(sums, people, rows)
    gram = rows.T @ rows
    filters = np.linalg.solve(gram + ridge * np.diag(gram).mean() * np.eye(len(gram)), sums.T)
    values, vectors = np.linalg.eigh(filters @ filters.T)
    return vectors * np.sqrt(values.clip(0) / values.mean())


def lmnn(rows: np.ndarray, people: np.ndarray, margin: float, ridge: float) -> np.ndarray:
    """Large-margin nearest neighbours, held towards the plain distance by `ridge`."""
    rows, identity = rows.astype(np.float32), np.eye(rows.shape[1])
    triplets = Triplets(rows, people, margin)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(identity.shape) - identity
        loss, gradient = triplets.loss(flat.reshape(identity.shape).astype(np.float32))
        return loss + ridge * np.sum(change**2), (gradient + 2 * ridge * change).ravel()

    found = minimize(
        objective, identity.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return found.x.reshape(identity.shape)


class Triplets:
    """Each row with its nearest rows of the same person, and its nearest of other people."""

    def __init__(self, rows: np.ndarray, people: np.ndarray, margin: float) -> None:
        self.rows, self.margin = rows, margin
        # A row that lacks a target has itself there, and that place counts for nothing.
        self.targets = np.arange(len(rows))[:, None].repeat(_N_TARGETS, 1)
        for row, person in enumerate(people):
            own = np.setdiff1d(np.flatnonzero(people == person), row)
            own = own[np.linalg.norm(rows[own] - rows[row], axis=1).argsort()[:_N_TARGETS]]
            self.targets[row, : len(own)] = own
        n_near = min(_N_IMPOSTORS + np.bincount(people).max(), len(rows))
        near = NearestNeighbors().fit(rows).kneighbors(rows, n_near, return_distance=False)
        strangers_first = (people[near] == people[:, None]).argsort(axis=1, kind="stable")
        self.impostors = np.take_along_axis(near, strangers_first[:, :_N_IMPOSTORS], 1)
        self.is_target = self.targets != np.arange(len(rows))[:, None]
        self.is_real = self.is_target[..., None] & (people[self.impostors] != people[:, None])[:, None]

    def loss(self, matrix: np.ndarray) -> tuple[float, np.ndarray]:
        """Equation D.4 for each row, with its gradient."""
        mapped, others = self.rows @ matrix, np.hstack([self.targets, self.impostors])
        gaps = np.column_stack([np.square(mapped - mapped[column]).sum(1) for column in others.T])
        near, far = np.split(gaps, [_N_TARGETS], axis=1)
        hinge = (self.margin + near[..., None] - far[:, None]).clip(0) * self.is_real
        weights = np.hstack([self.is_target + (hinge > 0).sum(2), -(hinge > 0).sum(1)]).astype(np.float32)
        n, k = others.shape
        links = sparse.csr_array((weights.ravel(), others.ravel(), k * np.arange(n + 1)), shape=(n, n))
        links = links + links.T
        pull = links.sum(1)[:, None] * mapped - links @ mapped
        return float(near.sum() + hinge.sum()) / n, 2 * self.rows.T @ pull / n
