"""What the result page shows, whether the result is a row in a case or a folder on disk."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from frweb.core import wording
from frweb.core.photos import Box, square_within, surroundings

DOWNLOADS = {
    "face.glb": "3D face (GLB)",
    "frontal.png": "Frontal view (PNG)",
    "provenance.png": "Provenance map (PNG)",
    "restored.png": "Photo with the face restored (PNG)",
    "result.json": "Measurements and recipe (JSON)",
    "coefficients.npy": "Model coefficients (NumPy)",
}
RESULT_FILES = {*DOWNLOADS, "photo.jpg"}
PROVENANCE = {
    "observed": "The photo's own pixels",
    "mirrored": "Copied from the other side",
    "inferred": "Not seen, such as the sides",
}
_USED_BOX_TO_FACE = 1.3


class Picture(NamedTuple):
    """A source photo for display, perhaps with a sharper copy of the part around the face."""

    address: str
    name: str = ""
    crop_address: str = ""
    crop_box: Sequence[int] = ()


def is_result_file(name: str) -> bool:
    return name in RESULT_FILES or re.fullmatch(r"mask(-\d+)?\.png", name) is not None


def page_context(
    summary: dict[str, Any],
    file_stem: str,
    address_of: Callable[[str], str],
    pictures: Sequence[Picture] = (),
) -> dict[str, Any]:
    """The context of core/result.html. `address_of` turns a result file's name into its address.

    Without `pictures` only the first source is shown, since a result's own files hold no other.
    """
    is_scan = summary["kind"] == "scan"
    sources = _sources(summary, address_of, pictures or [Picture(address_of("photo.jpg"))])
    downloads = {name: label for name, label in DOWNLOADS.items() if not (is_scan and name == "restored.png")}
    for source in sources:
        if source["mask_source"]:
            of_photo = f" of photo {source['number']}" if len(sources) > 1 else ""
            downloads[_mask_name(source["number"])] = f"Hidden area{of_photo} (PNG)"
    meanings = PROVENANCE | ({"observed": "The scan's own colour"} if is_scan else {})
    return {
        "summary": summary,
        "is_scan": is_scan,
        "sources": sources,
        "checks": _checks_in_words(sources),
        "settings": _settings_in_words(summary["recipe"]["settings"], is_scan),
        "file_stem": f"{file_stem}-reconstruction",
        "shares": [
            {"kind": kind, "meaning": meaning, "percent": round(100 * summary[f"{kind}_fraction"])}
            for kind, meaning in meanings.items()
        ],
        "downloads": [
            {"name": name, "label": label, "address": address_of(name)} for name, label in downloads.items()
        ],
        "model_address": address_of("face.glb"),
        "frontal_address": address_of("frontal.png"),
        "restored_address": address_of("restored.png"),
        "photo_views": [
            {key: source[key] for key in ("yaw", "pitch", "roll", "camera_distance_m")} for source in sources
        ],
    }


def check_in_words(view: dict[str, Any], recipe: dict[str, Any], checker: object) -> str:
    """Whether a person checked the landmarks and hidden area of one source photo."""
    if checker:
        return f"{checker} checked the landmarks and the hidden area."
    made = {
        "landmarks": bool(recipe["annotation"]["given"]),
        "the hidden area": view["mask_source"] not in (None, "found"),
    }
    if parts := " and ".join(part for part, by_person in made.items() if by_person):
        return f"A person set {parts}, but nobody is recorded as having checked the whole annotation."
    return "No person has checked the landmarks or the hidden area."


def _checks_in_words(sources: list[dict[str, Any]]) -> str:
    unchecked = [str(source["number"]) for source in sources if not source["is_checked"]]
    if not unchecked:
        return "A person checked the landmarks and the hidden area of every photo."
    which = f"photo{pluralize(len(unchecked))} {get_text_list(unchecked, 'and')}"
    which = "any photo" if len(unchecked) == len(sources) else which
    return f"Nobody is recorded as having checked the landmarks and the hidden area of {which}."


def _landmarks_in_words(recipe: dict[str, Any]) -> str:
    if not (count := len(recipe["annotation"]["given"])):
        return "Automatic"
    return f"{count} by hand" if recipe.get("revision") else "From a file"


def _sources(
    summary: dict[str, Any], address_of: Callable[[str], str], pictures: Sequence[Picture]
) -> list[dict[str, Any]]:
    views = zip([summary, *summary["other_views"]], summary["recipe"]["inputs"], strict=True)
    return [
        view
        | {
            "number": number,
            "picture": pictures[number - 1] if number <= len(pictures) else None,
            "sha256": recipe["sha256"],
            "box": surroundings(
                view["face"]["x"], view["face"]["y"], view["face"]["size"], *view["image_size"]
            ),
            # A video's frames may be recovered before their other faces have been counted.
            "used_box": _used_box(view) if view["faces_found"] > 1 or summary["other_views"] else None,
            "mask_address": view["mask_source"] and address_of(_mask_name(number)),
            "mask_words": view["mask_source"] and wording.MASK_SOURCES[view["mask_source"]],
            "fixed": recipe["annotation"]["pose"],
            "landmark_words": _landmarks_in_words(recipe),
            "is_checked": bool(recipe.get("checked_by")),
            "check": check_in_words(view, recipe, recipe.get("checked_by")),
        }
        for number, (view, recipe) in enumerate(views, 1)
    ]


def _used_box(view: dict[str, Any]) -> Box:
    """Which of several faces it is. It is closer than the head's box, which may take in a neighbour."""
    face = view["face"]
    return square_within(face["x"], face["y"], _USED_BOX_TO_FACE * face["size"], *view["image_size"])


def _settings_in_words(settings: dict[str, Any], is_scan: bool) -> list[str]:
    switches = wording.switches_for(is_scan).items()
    states = [words.when_on if settings[name] else words.when_off for name, words in switches]
    return [wording.SOLVERS[settings["solver"]], *states]


def _mask_name(number: int) -> str:
    return "mask.png" if number == 1 else f"mask-{number}.png"
