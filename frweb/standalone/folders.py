"""What the pages need from a result folder."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from frweb.core.errors import RefusedError
from recovery_engine.api.recovery import FaceModel, default_model

Summary = dict[str, Any]


@contextlib.contextmanager
def summary_of(result: Path) -> Iterator[Summary]:
    """Anyone may have edited it, so a key that is missed inside the block is its fault too."""
    try:
        yield json.loads((result / "result.json").read_bytes())
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise RefusedError(f"{result / 'result.json'} is damaged. Run `frweb recover` again.") from error


def counterpart(summary: Summary, results: list[Path]) -> Path | None:
    """The result that differs from this one in its solver alone."""
    own = _essence(summary)
    for result in results:
        with contextlib.suppress(RefusedError), summary_of(result) as other:
            if (its := _essence(other)) != own and its | {"solver": own["solver"]} == own:
                return result
    return None


def model_of(summary: Summary, given: FaceModel | None) -> FaceModel:
    sha256 = summary["recipe"]["model_sha256"]
    model = given if given and given.sha256 == sha256 else default_model()
    if model.sha256 != sha256:
        raise RefusedError(
            f"The pure model needs the face model that made this result (SHA-256 {sha256[:8]}). "
            "Give its file to `frweb view --model`."
        )
    return model


def _essence(summary: Summary) -> dict[str, Any]:
    recipe = summary["recipe"]
    inputs = [
        (
            each["sha256"],
            each["face_number"],
            each["mask_sha256"],
            each["annotation"]["given"],
            each["annotation"]["pose"],
        )
        for each in recipe["inputs"]
    ]
    return recipe["settings"] | {"model": recipe["model_sha256"], "inputs": inputs}
