"""Virtual views: a face is turned, or made to smile, by the flow that does so to a known face."""

from dataclasses import dataclass

import numpy as np

from recovery_engine.deformation.black_anandan import black_anandan
from recovery_engine.deformation.flow import warped
from recovery_engine.deformation.patch import Patch

_SMOOTHNESS = 4.0  # two people's faces agree only in their large features


@dataclass(frozen=True)
class Prototype:
    grey: np.ndarray
    """The known face, from the front."""
    flows: np.ndarray
    """(views, side, side, 2) from each other view of it to that one."""

    def correspondence(self, face: Patch) -> np.ndarray:
        return black_anandan(face.grey, self.grey, face.weight, _SMOOTHNESS)

    def views(self, face: Patch, correspondence: np.ndarray) -> list[Patch]:
        """The face itself, and then as in each known view."""
        transferred = (warped(flow, correspondence) for flow in self.flows)
        return [face, *(Patch(warped(face.grey, flow), warped(face.weight, flow)) for flow in transferred)]
