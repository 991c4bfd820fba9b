"""What the default matcher learns from: each person's reference, and probes of them, good and poor."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.matching.network import required_network
from recovery_engine.matching.reading import probe_views, reference_crop, reference_views, sight
from recovery_engine.model.face_model import default_model
from recovery_engine.training.degradations import Harm, degraded_photo

# Clear probes are the easy ones, and fewer will do.
_CLEAR_SHARE = 0.4


@dataclass(frozen=True)
class Person:
    reference: np.ndarray
    """(4, n)"""
    probes: list[tuple[ProbeQuality, np.ndarray]]
    """Each with its (3, n) views."""


def read_person(numbered: tuple[int, Sequence[Path]]) -> Person | None:
    """The first photo is the reference. If it is the only one, the probes are made of it too."""
    seed, photos = numbered
    network, model = required_network(), default_model()
    try:
        person = Person(reference_views(reference_crop(View(photos[0]), model), network), [])
        views = list(_probes(photos, np.random.default_rng(seed)))
    except InputError:
        return None
    for view in views:
        with contextlib.suppress(InputError):
            sighting = sight(view, model)
            if not sighting.quality.why_unsuitable:
                person.probes.append((sighting.quality, probe_views(sighting, network)))
    return person


def _probes(photos: Sequence[Path], rng: np.random.Generator) -> Iterator[View]:
    if len(photos) > 1:
        yield from map(View, photos[1:])
    elif rng.random() < _CLEAR_SHARE:
        yield View(photos[0])
    for pair in ((Harm.EYES, Harm.LOWER_FACE), (Harm.SMALL, Harm.HIDDEN_AND_SMALL)):
        yield degraded_photo(photos[0], pair[rng.integers(2)], rng)
