"""Recovers a frontal, textured 3D face from a photo. Start at `recover`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recovery_engine.pipeline.stages import recover

__all__ = ["recover"]


def __getattr__(name: str) -> object:
    # On demand, so that the solvers import without the networks and OpenCV.
    if name == "recover":
        from recovery_engine.pipeline.stages import recover

        return recover
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
