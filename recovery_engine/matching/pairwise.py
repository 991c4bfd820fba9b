"""Matchers that work out each pair of faces, and so take far longer to search than one product does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.matching.conditions import ProbeQuality
from recovery_engine.model.face_model import FaceModel
from recovery_engine.settings import MatcherName


class Method(Protocol):
    """A probe and a reference are described alike, as one flat vector."""

    def read(self, view: View, model: FaceModel) -> tuple[np.ndarray, ProbeQuality]: ...

    def scores(self, probe: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Against (n, d) descriptions."""


@dataclass(frozen=True)
class PairwiseProbe:
    description: np.ndarray
    quality: ProbeQuality
    method: Callable[[], Method]
    """Not the method itself, which would travel between processes with every probe."""

    def scores(self, templates: np.ndarray) -> np.ndarray:
        return self.method().scores(self.description, np.atleast_2d(templates)).reshape(templates.shape[:-1])

    normalised_scores = scores

    def original_scores(self, templates: np.ndarray) -> None:
        return None


@dataclass(frozen=True)
class Pairwise:
    name: MatcherName
    model: FaceModel
    method: Callable[[], Method]
    template_key: str
    caution: str | None

    @property
    def score_key(self) -> str:
        return self.template_key

    def template(self, view: View) -> np.ndarray:
        description, quality = self.method().read(view, self.model)
        if why := quality.why_unsuitable:
            raise InputError(why)
        return description

    def probe(self, view: View) -> PairwiseProbe:
        return PairwiseProbe(*self.method().read(view, self.model), self.method)
