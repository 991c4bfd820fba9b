"""Where two faces differ, for an examiner: an aid to looking, with no score in it."""

import functools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from recovery_engine.deformation.correspondence import refine, without_similarity
from recovery_engine.deformation.flow import lattice, warped
from recovery_engine.deformation.frontal import PIXEL_MM, SIDE, FittedFace, Frontal, mean_raster
from recovery_engine.deformation.metamorphosis import shortest_path
from recovery_engine.deformation.patch import Patch
from recovery_engine.errors import InputError
from recovery_engine.fitting.optimiser import fit
from recovery_engine.fitting.redetection import redetect_landmarks
from recovery_engine.geometry.fields import blur, extend, ramp, resize
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.inputs import Photo, Source, View, prepare
from recovery_engine.model import schemes
from recovery_engine.model.colour import LUMA
from recovery_engine.model.components import Component
from recovery_engine.model.face_model import FaceModel, default_model
from recovery_engine.perception import crops
from recovery_engine.perception.contrast import evened, log_grey
from recovery_engine.pipeline.stages import refuse_profiles

PICTURE_SIDE = 4 * SIDE
COMPONENTS = "Forehead", "Eyebrows", "Eyes", "Cheeks", "Nose", "Mouth", "Chin and jawline"

_GRID_STEP = 4
_SEEN = 0.25
_LEAST_COMPARED, _LEAST_OF_A_COMPONENT = 0.1, 0.25
# At 8, the training people's maps mark under half as much of a stranger as at 28, and more of one person.
_FEWEST_EYE_PX = 16
# A pixel of the photo, with its lens and compression, blurs by about so many of its own widths.
_PIXEL_BLUR = 0.6
_NEIGHBOURHOOD_PX = 2.0
# Added to the local contrast, so that two patches of plain skin do not differ by their noise.
_PLAIN = 0.2
# A turn changes the shading, most where the face bends. Both were chosen on the training people's turns.
_SHADING_PX, _BEND_DOUBT, _TURN_DEGREES = 2.0, 4.0, (10.0, 40.0)
_BACKDROP, _GRID_COLOUR = 40, (90, 220, 255)


@dataclass(frozen=True)
class Share:
    difference: float
    """Of all that differs. The components' add up to 1, unless nothing does."""
    area: float
    """Of all that was compared. A component stands out where its `difference` is the larger."""


@dataclass(frozen=True)
class Explanation:
    """Its pictures are PICTURE_SIDE square, and show the faces from the front, in the mean face's shape."""

    first: np.ndarray
    second: np.ndarray
    """Warped onto the first. In both, what the photo does not show is dark grey."""
    grid: np.ndarray
    """(rows, columns, 2) pixels: a square grid on the first face, moved to the second. NaN if hidden."""
    difference: np.ndarray
    """From 0 where the warped faces agree to 1 where they are unrelated. NaN where either is hidden."""
    shares: dict[str, Share | None]
    """For each of COMPONENTS. None if too little of it is seen in both photos."""
    compared_fraction: float
    """Of the face."""
    pose_degrees: float
    """Between the two directions of view. The warp is what is left with that taken out."""
    warp_mm: float
    """The warp's root mean square."""
    expression_mm: float
    """The same for the move from one fitted expression to the other."""
    expression_share: float
    """How much of the warp's square the two fitted expressions account for, from 0 to 1."""

    def grid_picture(self) -> np.ndarray:
        picture = (self.first * 0.6 + _BACKDROP * 0.4).astype(np.uint8)
        for lines in (self.grid, self.grid.swapaxes(0, 1)):
            ends = np.stack([lines[:, :-1], lines[:, 1:]], 2).reshape(-1, 2, 2)
            sixteenths = (16 * ends[np.isfinite(ends).all((1, 2))]).round().astype(np.int32)
            cv2.polylines(picture, list(sixteenths), False, _GRID_COLOUR, 1, cv2.LINE_AA, 4)
        return picture

    def difference_picture(self) -> np.ndarray:
        """The first face in grey, and from red to yellow the more it differs."""
        amount = np.nan_to_num(self.difference)
        from matplotlib import colormaps  # slow to import

        tint, cover = 255 * colormaps["autumn"](ramp(amount, 0.4, 1))[..., :3], 0.75 * ramp(amount, 0.15, 0.7)
        grey = np.where(np.isnan(self.difference), _BACKDROP, self.first @ LUMA)
        return ((grey * (1 - cover))[..., None] + tint * cover[..., None]).astype(np.uint8)


@dataclass(frozen=True)
class Geodesic:
    frames: np.ndarray
    """(13, PICTURE_SIDE, PICTURE_SIDE, 3) at even times from the first face to the second, from the front."""
    energy: float
    energy_unwarped: float
    """Of a plain cross-fade, where the search starts."""


def explain(first: Source | View, second: Source | View, model: FaceModel | None = None) -> Explanation:
    model = model or default_model()
    faces = _fitted_pair(first, second, model)
    frontals = [face.frontal() for face in faces]
    one, other = _equally_sharp(faces, frontals)
    flow = refine(one, other)
    weight = np.minimum(one.weight, warped(other.weight, flow))
    is_compared = weight > _SEEN
    weight = weight * is_compared
    _require_overlap(weight, model)
    pose_degrees = float(np.degrees(np.arccos(min(np.dot(*(f.camera.rotation[2] for f in faces)), 1))))
    tolerance = _PLAIN + _BEND_DOUBT * ramp(pose_degrees, *_TURN_DEGREES) * _bend(model)
    difference = _local_difference(one.grey, warped(other.grey, flow), weight, tolerance)
    warp = without_similarity(warped(frontals[1].shape, flow) + flow * PIXEL_MM - frontals[0].shape, weight)
    moves = model.shape.surface.movement(faces[1].fit.views[0].expression - faces[0].fit.views[0].expression)
    of_expression = without_similarity(mean_raster(model).interpolate(moves[:, :2] * [1, -1]), weight)
    whole, moved, left = (
        np.average((each**2).sum(2), weights=weight) for each in (warp, of_expression, warp - of_expression)
    )
    zoom, nodes = PICTURE_SIDE / SIDE, np.s_[_GRID_STEP // 2 :: _GRID_STEP, _GRID_STEP // 2 :: _GRID_STEP]
    grid = np.where(
        is_compared[..., None], (lattice(SIDE, SIDE) + warp / PIXEL_MM + 0.5) * zoom - 0.5, np.nan
    )
    pictures = [_shown(face.frontal(PICTURE_SIDE)) for face in faces]
    return Explanation(
        first=pictures[0],
        second=warped(pictures[1], _enlarged(flow) * zoom),
        grid=grid[nodes],
        difference=np.where(_enlarged(is_compared) > 0.5, _enlarged(difference), np.nan),
        shares=_shares(difference, weight, model),
        compared_fraction=float(is_compared[mean_raster(model).covered].mean()),
        pose_degrees=pose_degrees,
        warp_mm=float(np.sqrt(whole)),
        expression_mm=float(np.sqrt(moved)),
        expression_share=float(max(whole - left, 0) / max(whole, 1e-6)),
    )


def geodesic(first: Source | View, second: Source | View, model: FaceModel | None = None) -> Geodesic:
    """A morph biases the eye: show it to nobody who has yet to form an opinion."""
    model = model or default_model()
    faces = _fitted_pair(first, second, model)
    one, other = _equally_sharp(faces, [face.frontal(own_shape=True) for face in faces])
    _require_overlap(weight := np.minimum(one.weight, other.weight), model)
    path = shortest_path(blur(one.grey, 1), blur(other.grey, 1), weight)
    frames = path.frames(*(_shown(face.frontal(PICTURE_SIDE, own_shape=True)) for face in faces))
    return Geodesic(frames.round().clip(0, 255).astype(np.uint8), path.energies[-1], path.energies[0])


def _fitted_pair(first: Source | View, second: Source | View, model: FaceModel) -> list[FittedFace]:
    faces = []
    for name, source in (("first", first), ("second", second)):
        try:
            faces.append(
                _fitted(
                    prepare(
                        replace(source if isinstance(source, View) else View(source), use_keypoints=False)
                    ),
                    model,
                )
            )
        except InputError as error:
            raise type(error)(f"The {name} photo cannot be used. {error}") from error
    return faces


def _fitted(photo: Photo, model: FaceModel) -> FittedFace:
    if photo.is_reconstruction:
        raise InputError("It is a reconstruction, partly made of the average face. Use the original photo.")
    annotation = redetect_landmarks(photo.concealed, photo.annotation, model)
    window = crops.aligned_window(crops.five_points(annotation.points))
    if crops.resolved_eye_pixels(photo.image, window) < _FEWEST_EYE_PX:
        raise InputError(
            f"It resolves under {_FEWEST_EYE_PX} pixels between the eyes, at which strangers look alike here."
        )
    fitted = fit([annotation], model.shape)
    refuse_profiles(fitted, [annotation])
    return FittedFace(photo, fitted, model)


def _equally_sharp(faces: list[FittedFace], frontals: list[Frontal]) -> list[Patch]:
    """And equally hidden, or else what only the better photo shows would count as a difference."""
    blurs = [_PIXEL_BLUR / (face.camera.scale * PIXEL_MM) for face in faces]
    shared = np.minimum(frontals[0].weight, frontals[1].weight)
    return [
        Patch(evened(blur(log_grey(each.rgb, shared), np.sqrt(max(blurs) ** 2 - own**2 + 0.3))), each.weight)
        for each, own in zip(frontals, blurs, strict=True)
    ]


def _require_overlap(weight: np.ndarray, model: FaceModel) -> None:
    if (weight > _SEEN).sum() < _LEAST_COMPARED * mean_raster(model).covered.sum():
        raise InputError("The two photos show too little of the same part of the face to compare it.")


def _local_difference(
    first: np.ndarray, second: np.ndarray, weight: np.ndarray, tolerance: np.ndarray
) -> np.ndarray:
    first, second = (
        each - blur(weight * each, _SHADING_PX) / (blur(weight, _SHADING_PX) + 1e-3)
        for each in (first, second)
    )
    apart, contrast = (
        blur(weight * each, _NEIGHBOURHOOD_PX)
        for each in ((first - second) ** 2, first**2 + second**2 + tolerance)
    )
    return np.minimum(apart / np.maximum(contrast, 1e-6), 1)


@functools.lru_cache(maxsize=1)
def _bend(model: FaceModel) -> np.ndarray:
    """(SIDE, SIDE) how much the mean face's direction varies around each pixel."""
    raster = mean_raster(model)
    normals = raster.interpolate(vertex_normals(model.shape.surface.mean, model.topology.triangles))
    normals = extend(normals.astype(np.float32), raster.covered)
    return blur(((normals - blur(normals, 2 * _NEIGHBOURHOOD_PX)) ** 2).sum(2), _NEIGHBOURHOOD_PX)


def _shares(difference: np.ndarray, weight: np.ndarray, model: FaceModel) -> dict[str, Share | None]:
    parts = {name: _components(model) == number for number, name in enumerate(COMPONENTS)}
    seen = {
        name: weight * part
        for name, part in parts.items()
        if (weight[part] > 0).mean() > _LEAST_OF_A_COMPONENT
    }
    counted = np.sum(list(seen.values()), 0)
    total = max(float(np.vdot(counted, difference)), 1e-9)
    return dict.fromkeys(COMPONENTS) | {
        name: Share(float(np.vdot(own, difference)) / total, float(own.sum() / counted.sum()))
        for name, own in seen.items()
    }


@functools.lru_cache(maxsize=1)
def _components(model: FaceModel) -> np.ndarray:
    """(SIDE, SIDE) indices into COMPONENTS, and -1 beside the face."""
    topology, raster = model.topology, mean_raster(model)
    own, height = topology.components, model.shape.surface.mean[:, 1]
    is_above_eyes = height > schemes.eye_centres(model.shape.landmarks.mean, topology.landmark_set)[0, 1]
    rules = {
        "Eyebrows": own == Component.BROW,
        "Eyes": own == Component.EYE,
        "Nose": own == Component.NOSE,
        "Mouth": topology.blur(own >= Component.LIPS, 4.0) > 0.05,
        "Chin and jawline": (own == Component.JAW) & (height < height[topology.mouth].mean()),
        "Forehead": is_above_eyes,
    }
    labels = np.select(list(rules.values()), list(map(COMPONENTS.index, rules)), COMPONENTS.index("Cheeks"))
    return np.where(raster.covered, labels[topology.triangles[raster.triangle, 0]], -1)


def _shown(face: Frontal) -> np.ndarray:
    cover = ramp(face.weight, 0, 2 * _SEEN)[..., None]
    return (face.rgb * cover + _BACKDROP * (1 - cover)).round().astype(np.uint8)


def _enlarged(values: np.ndarray) -> np.ndarray:
    return resize(values.astype(np.float32), PICTURE_SIDE, PICTURE_SIDE)
