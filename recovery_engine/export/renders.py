"""Labelled pictures of a face: stills, a sheet of poses, a turntable, and a portrait for other matchers."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from recovery_engine.export.face import TexturedFace
from recovery_engine.export.pictures import encode_png, labelled
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import resize
from recovery_engine.io import mark
from recovery_engine.rendering.views import BACKGROUND, portrait_camera
from recovery_engine.texturing.provenance import COLOURS

SHEET_YAWS = np.linspace(-90, 90, 9)
_SHEET_TILE = 400
_TURNTABLE_YAWS = np.linspace(-90, 90, 31)
_TURNTABLE_SIDE, _FRAME_MS = 400, 80
_INSET_SHARE = 0.22

# The token frontal image of ISO/IEC 19794-5, at twice its least size.
PORTRAIT_SIZE = 480, 640
PORTRAIT_EYES = np.array([[180, 288], [299, 288]])
EYE_CORNERS_UV = np.array([[[0.2815, 0.3391], [0.4196, 0.3506]], [[0.7185, 0.3391], [0.5805, 0.3506]]])
"""Of the right eye and of the left. Every face model has the same chart."""


def encode_still(face: TexturedFace, yaw: float = 0.0, pitch: float = 0.0, side: int = 640) -> bytes:
    """A square PNG, with the provenance map of the same view in its corner."""
    picture, tinted = _both(_for_side(face, side), portrait_camera(side, yaw, pitch, 0, face.has_head), side)
    inset = round(side * _INSET_SHARE)
    # The chin lies on the side to which the face is turned.
    columns = slice(-inset, None) if yaw <= 0 else slice(inset)
    top = side - inset - (0 if yaw <= 0 else 2 * mark.type_size(picture))
    corner, small = picture[top : top + inset, columns], resize(tinted, inset, inset)
    np.copyto(corner, small, where=(small != BACKGROUND).any(2, keepdims=True))
    return encode_png(labelled(picture, COLOURS, face.is_doubtful))


def encode_pose_sheet(face: TexturedFace) -> bytes:
    """A PNG with a column for each of `SHEET_YAWS`: the face, and its provenance map below it."""
    face, columns = _for_side(face, _SHEET_TILE), []
    for yaw in SHEET_YAWS:
        column = np.vstack(
            _both(face, portrait_camera(_SHEET_TILE, yaw, whole_head=face.has_head), _SHEET_TILE)
        )
        column = np.pad(column, ((40, 40), (0, 0), (0, 0)), constant_values=BACKGROUND)
        caption = mark.tag(20, f"{yaw:g}°")
        left = (_SHEET_TILE - caption.shape[1]) // 2
        column[8 : 8 + len(caption), left : left + caption.shape[1]] = caption
        columns.append(column)
    return encode_png(labelled(np.hstack(columns), COLOURS, face.is_doubtful))


def encode_turntable(face: TexturedFace) -> bytes:
    """A GIF of the face beside its provenance map, turning from the front to each profile and back."""
    face, side = _for_side(face, _TURNTABLE_SIDE), _TURNTABLE_SIDE
    views = [
        labelled(
            np.hstack(_both(face, portrait_camera(side, yaw, whole_head=face.has_head), side)),
            COLOURS,
            face.is_doubtful,
        )
        for yaw in _TURNTABLE_YAWS
    ]
    palette = _palette(Image.fromarray(np.vstack(views[::5])[::3, ::3]))
    frames = [Image.fromarray(view).quantize(palette=palette) for view in views]
    front = len(frames) // 2
    first, *rest = frames[front:] + frames[-2:0:-1] + frames[:front]
    buffer = io.BytesIO()
    timing = {"duration": _FRAME_MS, "loop": 0}
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, optimize=False, comment=mark.STATEMENT, **timing
    )
    return buffer.getvalue()


def encode_portrait(face: TexturedFace) -> bytes:
    """A plain frontal PNG. Its provenance map is in its metadata, where no matcher takes it for a face."""
    width, height = PORTRAIT_SIZE
    picture, tinted = (
        each[:, :width].copy() for each in _both(_for_side(face, height), _token_camera(face.alone), height)
    )
    return encode_png(labelled(picture, None, face.is_doubtful), labelled(tinted, COLOURS, face.is_doubtful))


def _palette(sample: Image.Image) -> Image.Image:
    """One for all frames, or the skin would flicker. The common colours alone would lose a small tattoo."""
    common, rare = sample.quantize(176), sample.quantize(80, Image.Quantize.MAXCOVERAGE)
    common.putpalette([*(common.getpalette() or []), *(rare.getpalette() or [])])
    return common


def _token_camera(face: TexturedFace) -> Camera:
    corners = np.linalg.norm(face.uv - EYE_CORNERS_UV[:, :, None], axis=3).argmin(2)
    eyes, camera = face.vertices[corners].mean(1), replace(portrait_camera(1), scale=1, x=0, y=0)
    across, down, _ = np.diff(camera.project(eyes), axis=0)[0]
    scale = np.ptp(PORTRAIT_EYES[:, 0]) / np.hypot(across, down)
    camera = replace(camera, roll=np.degrees(np.arctan2(down, across)), scale=scale)
    x, y = PORTRAIT_EYES[0] - camera.project(eyes)[0, :2]
    return replace(camera, x=x, y=y)


def _for_side(face: TexturedFace, side: int) -> TexturedFace:
    """The renderer samples its atlas at single points, so a much finer one would shimmer."""
    return face.with_atlas_within(2 * side)


def _both(face: TexturedFace, camera: Camera, side: int) -> tuple[np.ndarray, np.ndarray]:
    view = face.seen_by(camera, side)
    return view.painted(face.atlas), view.painted(face.tinted_atlas)
