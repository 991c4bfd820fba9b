"""A reference's 3D face, turned, lit and blurred to suit a questioned photo.

Only the conditions are taken from that photo. Its shape, expression, skin tone and marks are not, since
they would make two people look alike.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import brentq

from recovery_engine.export.face import TexturedFace
from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, extend, ramp, resize, sample
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import Raster, rasterise
from recovery_engine.geometry.window import bounds
from recovery_engine.model import colour, schemes
from recovery_engine.model.topology import Topology
from recovery_engine.perception.landmarks import face_box
from recovery_engine.pipeline.result import Result
from recovery_engine.rendering.lighting import harmonics
from recovery_engine.rendering.views import BACKGROUND
from recovery_engine.representation.observation import Observation
from recovery_engine.texturing.provenance import COLOURS

_MARGIN = 0.1
# Samples across the face, which are averaged into the photo's pixels as a sensor would.
_SAMPLES = 600
_DIMMEST = 0.03
# Shares of the face's size. Past the greater, no feature is left.
_LEAST_BLUR, _MOST_BLUR = 0.002, 0.06
# The scale at which sharpness is judged, chosen on training photos that were shrunk, blurred and compressed.
# A coarser one depends on whose face it is, and a finer one on the noise.
_FINEST_PX, _FINE_SHARE = 0.6, 1 / 260
_RIM = 0.03
# Added to grey levels before their logarithm, so that the noise in a shadow makes no edges.
_BLACK = 12
_TINT = 0.6

_DOUBTFUL_POSE = "The questioned face's pose is uncertain. Check its landmarks."
_SOFT_SHADOW = "The questioned photo's hard shadow is drawn soft."


@dataclass(frozen=True)
class Reposed:
    picture: np.ndarray
    """(h, w, 3) uint8, on the questioned photo's own grid of pixels."""
    tinted: np.ndarray
    """The same, tinted where the reference did not show that part."""
    origin: np.ndarray
    """The pixel of the photo on which the picture's first one lies. It may be beyond the photo's edge."""
    camera: Camera
    eye_distance_px: float
    blur_px: float
    """The standard deviation of the Gaussian that made it as blurred as the photo."""
    shares: dict[str, float]
    """Of the face as drawn: observed, mirrored and inferred."""
    cautions: list[str]


def repose(reference: TexturedFace, questioned: Result) -> Reposed:
    """Draw an evenly lit face as the first photo of `questioned` would show it. They share a face model."""
    reference, view, topology = reference.alone, questioned.observations[0], questioned.model.topology
    camera = _aligned(questioned.fit.views[0].camera, reference.vertices, view, topology)
    projected = camera.project(reference.vertices)
    frame = _Frame.around(projected)
    raster = frame.rasterise(projected, topology)
    normals = topology.smooth_normals(vertex_normals(reference.vertices, topology.triangles))
    layers = raster.interpolate(np.column_stack([reference.uv, _shading(normals, view), reference.shares]))
    places, shading, sources = np.split(layers, [2, 3], axis=2)
    # A texture far finer than the samples would alias.
    atlas = reference.with_atlas_within(2 * len(layers)).atlas
    face = sample(atlas, places * len(atlas) - 0.5) * shading
    if view.is_grey:
        face = (face @ colour.LUMA)[..., None].repeat(3, 2)
    backdrop = BACKGROUND * view.light.exposure
    plain, tinted = (
        frame.pixels(np.where(raster.covered[..., None], each.clip(0, 255), backdrop))
        for each in (face, _tinted(face, sources))
    )
    sigma = _blur_needed(plain, frame.pixels(raster.covered), frame, questioned)
    return Reposed(
        picture=_blurred(plain, sigma),
        tinted=_blurred(tinted, sigma),
        origin=frame.origin,
        camera=camera,
        eye_distance_px=questioned.eye_distance(),
        blur_px=sigma,
        shares=dict(zip(COLOURS, sources[raster.covered].mean(0).tolist(), strict=True)),
        cautions=_cautions(questioned),
    )


def _cautions(questioned: Result) -> list[str]:
    conditions = {
        _DOUBTFUL_POSE: bool(questioned.doubts),
        _SOFT_SHADOW: questioned.observations[0].light.has_cast_shadow,
    }
    return [text for text, applies in conditions.items() if applies]


@dataclass(frozen=True)
class _Frame:
    """A square of whole pixels of the photo, each of which is sampled `factor` times across."""

    origin: np.ndarray
    side: int
    factor: int

    @classmethod
    def around(cls, projected: np.ndarray) -> "_Frame":
        low, high = bounds(projected[:, :2])
        side = int(np.ceil((high - low).max() * (1 + 2 * _MARGIN))) + 2
        return cls(np.round((low + high - side) / 2).astype(int), side, max(round(_SAMPLES / side), 2))

    def rasterise(self, projected: np.ndarray, topology: Topology) -> Raster:
        placed = np.column_stack(
            [(projected[:, :2] - self.origin + 0.5) * self.factor - 0.5, projected[:, 2]]
        )
        return rasterise(placed, topology.triangles, self.side * self.factor, self.side * self.factor)

    def pixels(self, samples: np.ndarray) -> np.ndarray:
        return resize(samples.astype(np.float32), self.side, self.side)

    def cut(self, image: np.ndarray) -> np.ndarray:
        shift = np.column_stack([np.eye(2), -self.origin])
        return cv2.warpAffine(image, shift, (self.side, self.side), flags=cv2.INTER_NEAREST)


def _aligned(camera: Camera, vertices: np.ndarray, view: Observation, topology: Topology) -> Camera:
    """The photo's camera, zoomed and shifted so that the eyes of this face fall on the photo's."""
    own = schemes.eye_centres(vertices[topology.landmark_vertices], topology.landmark_set)
    wanted = schemes.eye_centres(view.sight.projected[topology.landmark_vertices], topology.landmark_set)
    # In space, since near a profile the eyes all but coincide in the picture.
    zoom = float(np.linalg.norm(np.subtract(*camera.unproject(wanted))) / np.linalg.norm(np.subtract(*own)))
    to_origin = (camera.x, camera.y) - camera.project(own)[:, :2].mean(0)
    x, y = (wanted[:, :2].mean(0) + zoom * to_origin).tolist()
    return replace(camera, scale=camera.scale * zoom, x=x, y=y)


def _shading(normals: np.ndarray, view: Observation) -> np.ndarray:
    """(n,) the photo's light on these normals, within the range that it has on the photo's own face."""
    light = view.light
    in_photo = (harmonics(view.sight.normals) @ light.harmonics)[view.sight.facing > 0]
    limits = np.quantile(in_photo, [0.01, 0.99]) if len(in_photo) else (1, 1)
    return np.maximum((harmonics(normals) @ light.harmonics).clip(*limits), _DIMMEST) * light.exposure


def _tinted(face: np.ndarray, sources: np.ndarray) -> np.ndarray:
    hues = np.array(list(COLOURS.values())[1:], np.float32)
    unseen = sources[..., 1:].sum(-1, keepdims=True)
    hue = sources[..., 1:] @ hues / np.maximum(unseen, 1e-6)
    # Never black, so that the tint shows in a shadow too.
    tint = hue * (0.25 + 0.75 * (face @ colour.LUMA)[..., None] / 255)
    return face + _TINT * ramp(unseen, 0.2, 1) * (tint - face)


def _blur_needed(drawn: np.ndarray, covered: np.ndarray, frame: _Frame, questioned: Result) -> float:
    """The blur at which both faces measure as sharp, where both are seen.

    The blur that made them most alike, pixel for pixel, would be greater for two people than for one,
    and would wipe out their differences.
    """
    view, topology = questioned.observations[0], questioned.model.topology
    seen = frame.rasterise(view.sight.projected, topology).interpolate(view.sight.seen[:, None])[..., 0]
    shared = ramp(frame.pixels(seen), 0, 0.5) * ramp(covered, 0.9, 1)
    size = face_box(questioned.landmarks(), questioned.model.topology.landmark_set).size
    # Where the fit is a little off, the rim holds the sharp edge of the background.
    inner = cv2.erode(shared, np.ones((2 * max(round(_RIM * size), 1) + 1,) * 2))
    if inner.sum() < 1:
        return 0.0

    def crispness(picture: np.ndarray) -> float:
        grey = np.log(extend((picture @ colour.LUMA)[..., None], shared)[..., 0] + _BLACK)
        return _crispness(grey, inner, max(_FINEST_PX, _FINE_SHARE * size))

    wanted = crispness(frame.cut(questioned.photos[0].image))

    def excess(sigma: float) -> float:
        return crispness(blur(drawn, sigma)) - wanted

    least, most = _LEAST_BLUR * size, _MOST_BLUR * size
    if excess(least) <= 0:
        return 0.0
    return most if excess(most) >= 0 else float(brentq(excess, least, most, rtol=0.02))


def _crispness(grey: np.ndarray, weight: np.ndarray, fine: float) -> float:
    """How much steeper the edges are at the `fine` scale than at twice that. Cubes favour edges over noise.

    The quality measure of `perception.sharpness` looks at scales too coarse for a face of 30 pixels.
    """
    steep, gentle = (
        np.average(np.hypot(*np.gradient(blur(grey, sigma))) ** 3, weights=weight**2)
        for sigma in (fine, 2 * fine)
    )
    return float(np.cbrt(steep / (gentle + 1e-15)))


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return (blur(picture, sigma) if sigma else picture).round().astype(np.uint8)
