"""A face model, as the bytes of an upload."""

import functools
import io
import json

import numpy as np

from recovery_engine.model.face_model import DEFAULT_MODEL_FILE


@functools.cache
def another_model():
    """The built-in arrays under another manifest, and so with another hash."""
    with np.load(DEFAULT_MODEL_FILE) as file:
        arrays = dict(file)
    manifest = json.loads(arrays["manifest"].item()) | {"faces": 50, "note": "<b>", "loss": float("nan")}
    content = io.BytesIO()
    np.savez(content, **arrays | {"manifest": json.dumps(manifest)})
    return content.getvalue()
