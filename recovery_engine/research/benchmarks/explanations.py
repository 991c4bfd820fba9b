"""An explanation of two photos, and their geodesic, against a recovery of one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from recovery_engine.deformation import explain, geodesic
from recovery_engine.pipeline.batch import Setup
from recovery_engine.pipeline.stages import recover
from recovery_engine.research.benchmarks.timing import Row, best_time

_N_PAIRS = 4


def time_explanations(photos: Sequence[Path], setup: Setup) -> list[Row]:
    """Each from the photos' files, with their faces yet to be found. No file is written."""
    model, pairs = setup.model(), list(zip(photos, [*photos[1:], photos[0]], strict=True))[:_N_PAIRS]

    def drawn(first: Path, second: Path) -> object:
        explanation = explain(first, second, model)
        return explanation.grid_picture(), explanation.difference_picture()

    works: dict[str, Callable[[Path, Path], object]] = {
        "recovery": lambda first, _: recover(first, settings=setup.settings, model=model),
        "explanation": drawn,
        "geodesic": partial(geodesic, model=model),
    }
    seconds = {
        name: sum(best_time(partial(work, *pair))[0] for pair in pairs) / len(pairs)
        for name, work in works.items()
    }
    return [
        {"work": name, "ms": round(1e3 * own), "recoveries": f"{own / seconds['recovery']:.1f}"}
        for name, own in seconds.items()
    ]
