"""The ICT head model, and pictures of it that the landmark network takes for a face."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from scipy.interpolate import splev, splprep

from recovery_engine.errors import InputError
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import Raster, rasterise
from recovery_engine.io.scans import Scan
from recovery_engine.model.modes import Modes

PICTURE_SIDE = 320
PAINT_SIDE = 512
PAINT_VIEW = Camera(scale=2.0, x=255.5, y=255.5)
"""A head is coloured from a picture of the mean head as this camera sees it."""

# Modes that are blended into one, as both sides of the face mostly move together; and those kept apart.
_PAIRED = (
    "browDown browInnerUp browOuterUp cheekSquint eyeSquint eyeWide mouthFrown mouthLowerDown "
    "mouthStretch mouthUpperUp noseSneer"
)
_SINGLE = "eyeBlink_L eyeBlink_R mouthSmile_L mouthSmile_R jawOpen mouthFunnel mouthPucker mouthRollLower"
_ORIGIN_BEHIND_NOSE_MM = 65.0
_PART_COLOURS = {"mouth_socket": (50, 20, 20), "gums_tongue": (130, 60, 60), "teeth": (215, 205, 185)}


@dataclass(frozen=True)
class Head:
    modes: Modes
    expression_names: tuple[str, ...]
    triangles: np.ndarray
    landmarks68: np.ndarray
    parts: dict[str, slice]

    def expression(self, **strengths: float) -> np.ndarray:
        return np.array([strengths.get(name, 0.0) for name in self.expression_names])

    def render(
        self, vertices: np.ndarray, camera: Camera, paint: np.ndarray, light: np.ndarray
    ) -> tuple[np.ndarray, Raster]:
        """A float picture. `light` points at the lamp, and its length is the share that is not ambient."""
        raster = rasterise(camera.project(vertices), self.triangles, PICTURE_SIDE, PICTURE_SIDE)
        normals = vertex_normals(vertices, self.triangles) @ camera.rotation.T
        shade = 1.1 - np.linalg.norm(light) + np.maximum(normals @ light, 0)
        own_colour = np.zeros((len(vertices), 4))
        for part, colour in _PART_COLOURS.items():
            own_colour[self.parts[part]] = (*colour, 1)
        layers = raster.interpolate(np.c_[PAINT_VIEW.project(self.modes.mean)[:, :2], shade, own_colour])
        painted = sample(paint, layers[..., :2])
        return (painted * (1 - layers[..., 6:]) + layers[..., 3:6]) * layers[..., 2:3], raster

    def as_scan(self, vertices: np.ndarray, skin: np.ndarray) -> Scan:
        uv = (PAINT_VIEW.project(self.modes.mean)[:, :2] + 0.5).clip(1, PAINT_SIDE - 1) / PAINT_SIDE
        return Scan(vertices, self.triangles, "", uv=uv, texture=self.plain_paint(skin).astype(np.uint8))

    def plain_paint(self, skin: np.ndarray) -> np.ndarray:
        """Brows, lips, lashes and irises on an even skin colour."""
        flat = PAINT_VIEW.project(self.modes.mean)[:, :2]
        points = flat[self.landmarks68]
        paint = np.full((PAINT_SIDE, PAINT_SIDE, 3), skin, np.float32)
        cv2.fillPoly(paint, [_curve(points[48:60], closed=True)], (skin * [0.85, 0.6, 0.65]).tolist())
        for brow in (points[17:22], points[22:27]):
            cv2.polylines(paint, [_curve(brow + np.array([0, 4]))], False, (skin * 0.3).tolist(), 9)
        paint = blur(paint, 1.5)
        for eye, iris in ((points[36:42], "iris_right"), (points[42:48], "iris_left")):
            opening = np.zeros(paint.shape[:2], np.uint8)
            cv2.fillPoly(opening, [_curve(eye, closed=True)], 1)
            radius = np.hypot(*(np.indices(opening.shape)[::-1].T - flat[self.parts[iris]].mean(0)).T)
            eyeball = np.select([radius < 4, radius < 11.5], [15, 70], 205)
            paint[opening > 0] = eyeball[opening > 0, None]
            cv2.polylines(paint, [_curve(eye[:4])], False, (skin * 0.2).tolist(), 2)
        return blur(paint, 0.7)


def _curve(points: np.ndarray, closed: bool = False) -> np.ndarray:
    knots = np.vstack([points, points[:1]]) if closed else points
    return np.round(splev(np.linspace(0, 1, 80), splprep(knots.T, s=0, k=2)[0])).T.astype(np.int32)


def read_head(path: Path) -> Head:
    try:
        with np.load(path) as file:
            mean, identity, expression = (
                file[name].astype(np.float32) * 10 for name in ("mean", "identity_modes", "expression_modes")
            )
            by_name = dict(zip(file["expression_names"].tolist(), expression, strict=True))
            ranges = zip(file["part_names"].tolist(), file["part_vertex_ranges"].tolist(), strict=True)
            parts = {name: slice(*span) for name, span in ranges}
            triangles, landmarks68 = file["triangles"], file["landmarks68"]
    except (OSError, ValueError, KeyError, BadZipFile) as error:
        raise InputError(f"{path} is not the ICT head model as an .npz file: {error}") from error
    chosen = {name: by_name[f"{name}_L"] + by_name[f"{name}_R"] for name in _PAIRED.split()}
    chosen |= {name: by_name[name] for name in _SINGLE.split()}
    mean -= mean[landmarks68[30]] * [0, 1, 1] - [0, 0, _ORIGIN_BEHIND_NOSE_MM]
    # The lashes and tear film are meant to be transparent.
    opaque = triangles[(triangles < parts["eye_extras_lashes"].start).all(1)]
    return Head(
        Modes(mean, identity, np.stack(list(chosen.values()))), tuple(chosen), opaque, landmarks68, parts
    )
