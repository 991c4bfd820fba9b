"""Learns both bases of the texture model: components by WGHA, then atoms within them by WK-SVD."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from recovery_engine.geometry.fields import blur
from recovery_engine.model.colour import TextureModel
from recovery_engine.model.components import Component
from recovery_engine.model.lattice import SIDE
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.samples import DETAIL_SIDE, Samples, save
from recovery_engine.solvers.devices import HOST, Array, Device, device_of, row_dots, to_host
from recovery_engine.solvers.wgha import Subspace, hebbian_step, project
from recovery_engine.solvers.wksvd import wksvd

BATCH = 256
_PASSES, _FEWEST_STEPS = 16, 40
_STEPS_BETWEEN_SAVES = 10
# Of these faces only the coefficients are held, so this bounds the memory of WK-SVD.
_MOST_SPARSE_SAMPLES = 20_000
_FEWEST_CLOSE_UPS, _DETAIL_CELLS = 30, 3.0
_NONZERO, _SPARSE_PASSES = 20, 16


def learn_texture(
    faces: Samples, n_components: int, work: Path, progress: Progress, device: Device = HOST
) -> TextureModel:
    # With nearly as many vectors as faces, the model would learn the people themselves.
    n_faces = len(faces.files)
    subspace = _learn_subspace(faces, min(n_components, n_faces // 2), work, progress, device)
    components = subspace.principal_components()
    atoms = _learn_atoms(faces, components, min(3 * components.shape[0] // 2, n_faces // 2), progress)
    colours, positions = np.split(to_host(components), [faces.n_colours], axis=1)
    return TextureModel(
        faces.mean[: faces.n_colours],
        colours,
        atoms,
        _learn_detail(faces),
        positions if faces.joint else None,
    )


def _learn_detail(faces: Samples) -> np.ndarray:
    """The edges of lids, irises and lips, which the mean on the grid has blurred."""
    total, n_faces = np.zeros((DETAIL_SIDE, DETAIL_SIDE), np.float32), 0
    for close_up in faces.close_ups():
        total += close_up + close_up[:, ::-1]
        n_faces += 1
    # The mean of a few faces would show their own marks.
    if n_faces < _FEWEST_CLOSE_UPS:
        return np.zeros_like(total)
    topology = faces.topology
    coarse = cv2.resize(
        topology.to_picture(faces.mean[: topology.n_vertices]), total.shape, interpolation=cv2.INTER_CUBIC
    )
    ratio = np.log(total / coarse + 1e-6)
    features = topology.blur(topology.components >= Component.NOSE, 2.0)
    return np.expm1(ratio - blur(ratio, _DETAIL_CELLS * DETAIL_SIDE / SIDE)) * topology.to_atlas(
        features, DETAIL_SIDE
    )


def _learn_subspace(
    faces: Samples, n_components: int, work: Path, progress: Progress, device: Device
) -> Subspace:
    n_faces = len(faces.files)
    n_steps = max(_PASSES * n_faces // BATCH, _FEWEST_STEPS)
    advance = progress("Learning texture (WGHA)", n_steps)
    run = hashlib.sha256(
        repr(([file.name for file in faces.files], faces.shares.tolist(), n_components)).encode()
    )
    checkpoint = work / f"wgha-{run.hexdigest()[:16]}.npz"
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            subspace = Subspace(saved["directions"], saved["covariance"], int(saved["n_steps"]))
    else:
        subspace = Subspace.random(n_components, len(faces.mean), np.random.default_rng(0))
    subspace = subspace.on(device)
    for step in range(n_steps):
        if step >= subspace.n_steps:
            drawn = np.random.default_rng(step).choice(n_faces, min(BATCH, 2 * n_faces), p=faces.shares)
            subspace = hebbian_step(subspace, *faces.batch(drawn))
            if subspace.n_steps % _STEPS_BETWEEN_SAVES == 0:
                save(checkpoint, {name: to_host(value) for name, value in vars(subspace).items()})
        advance()
    return subspace


def _learn_atoms(faces: Samples, components: Array, n_atoms: int, progress: Progress) -> np.ndarray:
    """(a, k) mixtures of the components. A coefficient weighs as much as is seen of its component."""
    rng, n_faces = np.random.default_rng(0), len(faces.files)
    device = device_of(components)
    xp = device.xp
    deviations = xp.sqrt(row_dots(components, components)[:, 0]) + 1e-9
    directions = components / deviations[:, None]
    # Each face twice, as a batch mirrors every other one.
    drawn = rng.permutation(n_faces)[: _MOST_SPARSE_SAMPLES // 2].repeat(2)
    starts = range(0, len(drawn), BATCH)
    advance = progress("Learning the sparse dictionary (WK-SVD)", len(starts) + _SPARSE_PASSES)
    coefficients, weights = [], []
    for start in starts:
        m, w = map(device.put, faces.batch(drawn[start : start + BATCH]))
        coefficients.append(project(directions, m, w * w, 0.01) / deviations)
        weights.append(xp.sqrt((w * w) @ (directions * directions).T))
        advance()
    # In units of deviation, an l1 penalty is as sparing with each component as the faces are.
    m, w = xp.concat(coefficients), xp.concat(weights)
    return to_host(wksvd(m, w, n_atoms, min(_NONZERO, max(n_atoms // 4, 1)), _SPARSE_PASSES, rng, advance))
