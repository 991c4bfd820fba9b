"""Learns the shape model from the ICT head."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.model.modes import Modes
from recovery_engine.model.shape import ShapeModel
from recovery_engine.model.transfer import similarity_modes
from recovery_engine.research.training import correspondence, drift
from recovery_engine.research.training.chart import read_chart
from recovery_engine.research.training.head import read_head
from recovery_engine.research.training.progress import Progress

N_IDENTITY_MODES = 60
_N_PAINTS = 120


def learn_shape(
    head_file: Path,
    chart_file: Path,
    faces: Iterable[tuple[np.ndarray, np.ndarray]],
    rng: np.random.Generator,
    progress: Progress,
) -> ShapeModel:
    """`faces` are photos with their 468 landmarks. Frontal ones lend the head a real skin."""
    advance = progress("Laying the grid on the head", 1)
    chart, head = read_chart(chart_file), read_head(head_file)
    skin = correspondence.outer_skin(head)
    attachment = correspondence.attach_landmarks(head, skin, chart, rng)
    surface = correspondence.carry_grid(head, skin, chart, attachment @ skin.vertices)
    landmarks = Modes(
        (attachment @ head.modes.mean).astype(np.float32),
        np.array([attachment @ mode for mode in head.modes.identity], np.float32),
        np.array([attachment @ mode for mode in head.modes.expression], np.float32),
    )
    advance()
    advance = progress("Measuring landmark drift", drift.N_POSES)
    frontal = (face for face in faces if drift.suits_as_paint(face[1]))
    paints = [drift.paint_from_photo(*face, landmarks.mean) for face in islice(frontal, _N_PAINTS)]
    if not paints:
        raise InputError(
            "Learning shape needs some sharp, frontal photos with the mouth shut, and found none."
        )
    table = drift.measure_drift(head, attachment, chart.topology.landmark_mirror, paints, rng, advance)
    return ShapeModel(chart.topology, *_principal(surface, landmarks), table, head.expression_names)


def _principal(surface: Modes, landmarks: Modes) -> tuple[Modes, Modes]:
    """The few identity modes that matter on the face alone, less the moves that a camera makes too."""
    n_vertices = len(surface.mean)
    mean = np.concatenate([surface.mean, landmarks.mean])
    modes = np.concatenate([surface.identity, landmarks.identity], axis=1).reshape(-1, mean.size)
    similarity = np.linalg.qr(similarity_modes(mean).reshape(7, -1).T)[0]
    _, deviations, directions = np.linalg.svd(modes - modes @ similarity @ similarity.T, full_matrices=False)
    kept = (deviations[:, None] * directions)[:N_IDENTITY_MODES].reshape(-1, len(mean), 3).astype(np.float32)
    return (
        Modes(surface.mean, kept[:, :n_vertices], surface.expression),
        Modes(landmarks.mean, kept[:, n_vertices:], landmarks.expression),
    )
