"""What the result page shows, whether the result is a row in a case or a folder on disk."""

from collections.abc import Callable
from typing import Any

from frweb.core.photos import surroundings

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
    "inferred": "Estimated, not seen",
}


def page_context(summary: dict[str, Any], file_stem: str, address_of: Callable[[str], str]) -> dict[str, Any]:
    """The context of core/result.html. `address_of` turns a result file's name into its address."""
    width, height = summary["image_size"]
    face = summary["face"]
    return {
        "summary": summary,
        "file_stem": f"{file_stem}-reconstruction",
        "photo": {"address": address_of("photo.jpg"), "width": width, "height": height},
        "face_box": surroundings(face["x"], face["y"], face["size"], width, height),
        "shares": [
            {"kind": kind, "meaning": meaning, "percent": round(100 * summary[f"{kind}_fraction"])}
            for kind, meaning in PROVENANCE.items()
        ],
        "downloads": [
            {"name": name, "label": label, "address": address_of(name)} for name, label in DOWNLOADS.items()
        ],
        "model_address": address_of("face.glb"),
        "frontal_address": address_of("frontal.png"),
        "photo_view": {key: summary[key] for key in ("yaw", "pitch", "roll", "camera_distance_m")},
    }
