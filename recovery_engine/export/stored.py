"""Result folders, as `frweb recover` writes them."""

from pathlib import Path

from recovery_engine.errors import InputError
from recovery_engine.io.images import read_bytes


def find_results(folder: Path) -> list[Path]:
    """The folder itself if it is a result, or else the results anywhere below it."""
    if (folder / "result.json").is_file():
        found = [folder]
    else:
        found = sorted(summary.parent for summary in folder.rglob("result.json"))
    results = [result.resolve() for result in found if (result / "face.glb").is_file()]
    if not results:
        raise InputError(f"{folder} holds no result. Give a folder that `frweb recover` wrote.")
    return results


def read_file(result: Path, name: str) -> bytes:
    # A folder may have come from someone else, and a link in it could point at any file.
    if (result / name).is_symlink() or not (result / name).is_file():
        raise InputError(f"The result's {name} is missing, or is a link.")
    return read_bytes(result / name)
