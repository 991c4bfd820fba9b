"""Learns the active appearance model and the pictorial structure, from the landmark network's points."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.fitting.active_appearance import learn_appearance
from recovery_engine.fitting.framing import THREE_POINTS, Framed, framed
from recovery_engine.fitting.pictorial_structures import learn_structure
from recovery_engine.io.folders import find_photos
from recovery_engine.io.images import read_image
from recovery_engine.io.records import write_records
from recovery_engine.model import schemes
from recovery_engine.perception.detection import find_plain_faces
from recovery_engine.perception.landmarks import glance
from recovery_engine.research.training.progress import Progress

CLICK_SPREAD = 0.02
"""How far a person's click strays along each axis, as a share of the distance between the eyes."""

# With few more faces than modes, a mode would be one person's face.
_FEWEST_FACES = 200
_SURE_BELIEF = 0.9


def learn_finders(folders: Sequence[Path], out: Path, progress: Progress) -> None:
    photos, rng = [photo for folder in folders for photo in find_photos(folder)], np.random.default_rng(0)
    advance, faces = progress("Reading faces", len(photos)), list[tuple[Framed, np.ndarray]]()
    for image in map(read_image, photos):
        for landmarks, confidence in (glance(image, box) for box in find_plain_faces(image)[:1]):
            points, stray = landmarks[schemes.IBUG], CLICK_SPREAD * schemes.eye_distance(landmarks)
            if confidence > _SURE_BELIEF:
                faces.append((framed(image, None, rng.normal(points[THREE_POINTS], stray)), points))
        advance()
    if len(faces) < _FEWEST_FACES:
        raise InputError(
            f"Learning landmarks needs {_FEWEST_FACES} clear faces, and {len(faces)} were found."
        )
    write_records(out, appearance=learn_appearance(faces, rng), structure=learn_structure(faces, rng))
