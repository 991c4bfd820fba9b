"""Result folders, as `frweb recover` writes them."""

import json
from pathlib import Path
from typing import Any

from frweb.core.errors import RefusedError
from frweb.core.results import page_context


def find_results(folder: Path) -> list[Path]:
    """The folder itself if it is a result, or else the results anywhere below it."""
    if (folder / "result.json").is_file():
        found = [folder]
    else:
        found = sorted(summary.parent for summary in folder.rglob("result.json"))
    results = [result.resolve() for result in found if (result / "face.glb").is_file()]
    if not results:
        raise RefusedError(f"{folder} holds no result. Give a folder that `frweb recover` wrote.")
    return results


def read_context(result: Path, address: str) -> dict[str, Any]:
    try:
        summary = json.loads((result / "result.json").read_bytes())
        return page_context(summary, result.name, lambda name: address + name)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RefusedError(f"{result / 'result.json'} is damaged. Run `frweb recover` again.") from error
