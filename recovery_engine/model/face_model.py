"""The face model and its file: an .npz of plain arrays with a JSON manifest. See docs/model.md."""

import functools
import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from recovery_engine.errors import ModelError
from recovery_engine.model.colour import TextureModel
from recovery_engine.model.shape import Drift, Modes, ShapeModel
from recovery_engine.model.template import Template

FORMAT, FORMAT_VERSION = "frweb face model", 1
DEFAULT_MODEL_FILE = Path(__file__).with_name("default.npz")


@dataclass(frozen=True)
class FaceModel:
    shape: ShapeModel
    texture: TextureModel
    manifest: dict[str, Any]
    sha256: str
    """Of the file that it was read from."""

    @property
    def template(self) -> Template:
        return self.shape.template


@functools.cache
def default_model() -> FaceModel:
    return load_model(DEFAULT_MODEL_FILE)


def load_model(path: Path) -> FaceModel:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"The face model {path} cannot be read: {error.strerror}.") from error
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            manifest = json.loads(file["manifest"].item())
            if manifest["format"] != FORMAT or manifest["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{path} was made by a later version of frweb. Upgrade to open it.")
            texture = TextureModel(file["texture_mean"], _restored(file, "texture_components"))
            return FaceModel(
                _read_shape(file, manifest), texture, manifest, hashlib.sha256(content).hexdigest()
            )
    except (BadZipFile, ZlibError, EOFError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is not a face model, or is damaged.") from error


def save_model(path: Path, shape: ShapeModel, texture: TextureModel, description: dict[str, Any]) -> None:
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **description}
    arrays: dict[str, Any] = {
        "manifest": json.dumps(manifest | {"expression_names": shape.expression_names}),
        "cells": shape.template.cells,
        "triangles": shape.template.triangles,
        "landmark_cells": shape.template.landmarks,
        "drift": shape.drift.table,
        "texture_mean": texture.mean,
        **_quantised("texture_components", texture.components),
    }
    for name, modes in (("surface", shape.surface), ("landmark", shape.landmarks)):
        arrays[f"{name}_mean"] = modes.mean
        arrays[f"{name}_identity"] = modes.identity.astype(np.float16)
        arrays[f"{name}_expression"] = modes.expression.astype(np.float16)
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    partial.replace(path)


def _read_shape(file: Mapping[str, np.ndarray], manifest: dict[str, Any]) -> ShapeModel:
    surface, landmarks = (
        Modes(*(file[f"{name}_{part}"].astype(np.float32) for part in ("mean", "identity", "expression")))
        for name in ("surface", "landmark")
    )
    template = Template(file["cells"], file["triangles"], file["landmark_cells"])
    # The rasteriser is compiled, and checks no index.
    if (
        not 0
        <= template.triangles.min()
        <= template.triangles.max()
        < len(surface.mean)
        == template.n_vertices
    ):
        raise ValueError("The triangles do not fit the vertices.")
    return ShapeModel(template, surface, landmarks, Drift(file["drift"]), tuple(manifest["expression_names"]))


def _quantised(name: str, rows: np.ndarray) -> dict[str, np.ndarray]:
    scales = np.maximum(np.abs(rows).max(1, keepdims=True), 1e-12) / 127
    return {name: np.round(rows / scales).astype(np.int8), f"{name}_scale": scales.astype(np.float32)}


def _restored(file: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    return file[name] * file[f"{name}_scale"]
