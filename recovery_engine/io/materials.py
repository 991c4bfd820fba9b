"""The file names in an OBJ's statements, as exporters really write them."""

import re
from pathlib import PurePosixPath

from recovery_engine.errors import InputError

_OPTION = re.compile(
    r"-(?:(?P<name>[ost]|mm|bm|boost|texres)(?P<numbers>(?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3})"
    r"|(?:blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+\S+)\s+",
    re.IGNORECASE,
)
_NEUTRAL = {"s": 1.0, "o": 0.0}


def named_path(arguments: str) -> PurePosixPath:
    """The file after `mtllib` or `map_Kd`, without options or quotes."""
    arguments = arguments.strip()
    while option := _OPTION.match(arguments):
        arguments = arguments[option.end() :]
    return PurePosixPath(arguments.strip("\"'").replace("\\", "/").lstrip("/"))


def check_placement(arguments: str) -> None:
    """trimesh ignores these options, and would put the texture in the wrong place."""
    arguments = arguments.strip()
    while option := _OPTION.match(arguments):
        neutral = _NEUTRAL.get(option["name"])
        if neutral is not None and any(float(each) != neutral for each in option["numbers"].split()[:2]):
            raise InputError(
                f"The material scales or shifts its texture ({option[0].strip()}). Export the scan as GLB."
            )
        arguments = arguments[option.end() :]


def textures_named_in(material: bytes) -> set[str]:
    """Their bare names, case-folded."""
    statements = re.findall(
        r"(?im)^[ \t]*(?:map_\w+|bump|disp|norm)[ \t]+(.+)", material.decode(errors="replace")
    )
    return {named_path(each).name.casefold() for each in statements}
