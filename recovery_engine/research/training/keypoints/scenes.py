"""Renders of random heads, with real skins, drawn hair and clothes, whose keypoints are exact."""

from collections.abc import Sequence

import numpy as np

from recovery_engine.geometry.camera import Camera
from recovery_engine.geometry.fields import blur, ramp, resize
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.geometry.raster import rasterise
from recovery_engine.research.training.keypoints.examples import SIDE, Example, Puppet, centred, unblocked
from recovery_engine.research.training.keypoints.labels import Skin

_AROUND, _DOWN = 40, 12
_SKULL_CENTRE, _SKULL_RADII = np.array([0, 52, -54]), np.array([84, 94, 106])
_HAIR_LEVELS = (12, 20, 30, 45, 70, 110, 170)


def whole_skin(views: Sequence[Skin], puppet: Puppet) -> Skin:
    """One person's colours all over: from the best view, else from the other side, else smooth."""
    seen = np.array([view.seen for view in views], np.float32)
    colours = np.array([view.colours for view in views], np.float32)
    seen, colours = (
        np.concatenate([seen, 0.7 * seen[:, puppet.mirror]]),
        np.concatenate([colours, colours[:, puppet.mirror]]),
    )
    votes = seen[..., None] ** 3 + 1e-12
    best = ramp(seen.max(0), 0.05, 0.5)
    filled = puppet.extend((colours * votes).sum(0) / votes.sum(0), best)
    # A photo's teeth are where its lips part, so they stay, but the mouth behind them is dark.
    filled[puppet.parts["mouth_socket"] & (best < 0.5)] *= (0.5, 0.3, 0.3)
    filled[puppet.parts["teeth"] & (best < 0.5)] = (190, 180, 165)
    return Skin(filled.clip(0, 255).astype(np.uint8), best.astype(np.float16), views[0].expression)


def grafted(skin: Skin, donor: Skin, puppet: Puppet) -> Skin:
    """With the donor's ears, neck and hair where it has none of its own, in its own tone."""
    cheeks = np.flatnonzero(puppet.parts["narrow_face"])[::20]
    own, lent = (np.median(each.colours[cheeks], axis=0) + 4 for each in (skin, donor))
    share = ((1 - skin.seen) * (puppet.modes.mean[:, 2] < 5)).astype(np.float32)[:, None]
    colours = skin.colours + share * (donor.colours * (own / lent) - skin.colours)
    return Skin(colours.clip(0, 255).astype(np.uint8), np.maximum(skin.seen, donor.seen), skin.expression)


def render_example(puppet: Puppet, skin: Skin, rng: np.random.Generator) -> Example:
    # Wider than ICT's people vary, since they are few.
    identity = rng.standard_normal(len(puppet.modes.identity)) * rng.uniform(0.8, 1.45)
    identity[0] *= 0.4
    surprise = rng.uniform(0, 0.8, len(skin.expression)) * (rng.random(len(skin.expression)) < 0.04)
    vertices = puppet.modes.points(
        identity, np.minimum(skin.expression * rng.uniform(0.6, 1.3) + surprise, 1)
    )
    turn = rng.uniform(0, 105) if rng.random() < 0.45 else min(rng.normal(78, 15), 108)
    camera = Camera(
        turn * rng.choice([-1, 1]), rng.normal(0, 14), inverse_distance=1 / np.exp(rng.uniform(6, 8.7))
    )
    camera = centred(camera)
    vertices = _with_neck_turned(vertices, puppet, camera, rng)

    hair, hair_triangles = _hair(vertices, puppet, rng)
    n_own = len(vertices)
    vertices, triangles = np.vstack([vertices, hair]), np.vstack([puppet.triangles, hair_triangles + n_own])
    projected = camera.project(vertices)
    raster = rasterise(projected, triangles, SIDE, SIDE)
    colours = np.vstack([_dressed(skin, puppet, rng), np.tile(_hair_colour(rng), (len(hair), 1))])
    shade = _shading(vertex_normals(vertices, triangles) @ camera.rotation.T, rng)
    shade[:n_own] *= 1 - rng.uniform(0, 0.6) * _hollows(puppet, skin)[:, None]
    layers = raster.interpolate(np.c_[colours * shade, np.arange(len(vertices)) >= n_own])
    strands = resize(rng.standard_normal((*rng.integers([6, 20], [60, 120]), 1), np.float32), SIDE, SIDE)
    grain = rng.standard_normal((SIDE, SIDE, 1), np.float32) * np.float32(rng.uniform(0, 0.04))
    picture = layers[..., :3] * (1 + layers[..., 3:] * strands * np.float32(rng.uniform(0.1, 0.4)) + grain)
    picture = blur(np.dstack([picture, raster.covered * np.float32(255)]), 0.55)

    points = puppet.to_keypoints @ projected[:n_own]
    return Example(
        picture.clip(0, 255).astype(np.uint8),
        points[:, :2],
        unblocked(points, raster),
        np.ones(len(points)),
        puppet.to_landmarks @ projected[:n_own, :2],
        camera.yaw,
    )


def _with_neck_turned(
    vertices: np.ndarray, puppet: Puppet, camera: Camera, rng: np.random.Generator
) -> np.ndarray:
    """People turn and nod their heads, and leave their shoulders behind."""
    _, y, z = puppet.modes.mean.T
    share = ramp(y + 0.35 * z, -82, -190)[:, None]
    body = Camera(-camera.yaw * rng.uniform(-0.1, 0.7), -camera.pitch * rng.uniform(0, 1) + rng.normal(0, 7))
    pivot = np.array([0, -50, -70])
    turned = ((vertices - pivot) @ body.rotation.T + pivot) * [rng.uniform(1, 1.4), 1.2, 1]
    return vertices + share * (turned - vertices)


def _hair(vertices: np.ndarray, puppet: Puppet, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A shell over the skull that hangs to a hem: the hairline in front, and any length elsewhere."""
    angle = np.linspace(-np.pi, np.pi, _AROUND)
    front = rng.uniform(85, 120) if rng.random() < 0.8 else rng.uniform(45, 85)
    side, back = (
        (rng.uniform(22, 50), rng.uniform(-45, 0)) if rng.random() < 0.62 else rng.uniform(-190, -10, 2)
    )
    temple = rng.uniform(0.8, 1.2)
    hem = np.interp(
        np.abs(angle),
        [0.3, temple, temple + 0.4, 1.85, 2.2],
        [front, front - 20, side, side, min(back, side)],
    )
    hem += rng.normal(0, 5, _AROUND) + 200 * (rng.random() < 0.2)
    radii = _SKULL_RADII + rng.exponential(9) + rng.uniform(0, 6, 3)
    top = _SKULL_CENTRE[1] + radii[1]
    y = top - np.linspace(0, 1, _DOWN)[:, None] ** 2 * np.maximum(top - hem, 0)
    width = np.sqrt(1 - ((y - _SKULL_CENTRE[1]) / radii[1]).clip(-rng.uniform(0.2, 0.7), 1) ** 2)
    width *= 1 + rng.normal(0, 0.025, width.shape)
    shell = np.dstack(
        [radii[0] * width * np.sin(angle), y, _SKULL_CENTRE[2] + radii[2] * width * np.cos(angle)]
    )
    shift = (vertices - puppet.modes.mean)[puppet.modes.mean[:, 1] > 60].mean(0)
    index = np.arange(_DOWN * _AROUND).reshape(_DOWN, _AROUND)
    a, b, c, d = (each.ravel() for each in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]))
    return shell.reshape(-1, 3) + shift, np.r_[np.c_[a, b, c], np.c_[a, c, d]].astype(np.int32)


def _hair_colour(rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.12:  # a hat or a scarf
        return rng.uniform(0, 255, 3)
    warmth = rng.uniform(0, 0.45)
    return rng.choice(_HAIR_LEVELS) * np.array([1, 1 - 0.5 * warmth, 1 - warmth])


def _dressed(skin: Skin, puppet: Puppet, rng: np.random.Generator) -> np.ndarray:
    _, y, z = puppet.modes.mean.T
    colours = skin.colours.astype(np.float32)
    cheek = np.median(colours[puppet.parts["narrow_face"]][::20], axis=0)
    bare = (1 - skin.seen.astype(np.float32)) * ramp(y, 45, 25) * ~puppet.parts["mouth_socket"] * (z < 0)
    colours += (bare * rng.uniform(0.4, 1))[:, None] * (cheek * rng.uniform(0.75, 1) - colours)
    collar = rng.uniform(-175, -100)
    cloth = rng.uniform(0, 255) + rng.normal(0, 25, 3)
    return colours + ramp(y + 0.45 * z + 15, collar + 3, collar)[:, None] * (cloth - colours)


def _hollows(puppet: Puppet, skin: Skin) -> np.ndarray:
    """How far each vertex lies in a fold of the ear that no photo has shaded."""
    x, y, _ = puppet.modes.mean.T
    return puppet.ears * ramp(np.abs(x) - 0.2 * y, 80, 68) * (1 - skin.seen.astype(np.float32))


def _shading(normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    lamps = rng.normal([0, 0.4, 0.7], [0.7, 0.4, 0.6], (2, 3))
    lamps *= rng.uniform(0, [0.9, 0.4])[:, None] / np.linalg.norm(lamps, axis=1, keepdims=True)
    lit = np.maximum(normals @ lamps.T, 0) @ rng.normal(1, 0.08, (2, 3))
    return lit + max(1.05 - 0.75 * np.linalg.norm(lamps, axis=1).sum(), 0.2)
