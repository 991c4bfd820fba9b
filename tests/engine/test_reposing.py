"""The questioned photos are drawn from the very face that is re-posed, so the truth is known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.geometry.fields import resize
from recovery_engine.geometry.mesh import vertex_normals
from recovery_engine.model.colour import LUMA
from recovery_engine.rendering.views import BACKGROUND
from recovery_engine.reposing import repose


def taken(picture, zoom=1.0, blur=0.0):
    picture = resize(picture, round(400 * zoom), round(400 * zoom))
    picture = cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture.copy()
    picture[: len(picture) // 20] = 255  # a highlight, or the photo would count as underexposed
    return picture


def under(photo, drawn):
    """The part of the photo that the drawing covers."""
    shift = np.column_stack([np.eye(2), -drawn.origin])
    return cv2.warpAffine(photo, shift, drawn.picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def face_in(picture):
    return cv2.erode((picture != BACKGROUND).any(2).astype(np.uint8), np.ones((3, 3))) > 0


def likeness(photo, drawn):
    inside = face_in(drawn.picture)
    return np.corrcoef(under(photo, drawn)[inside] @ LUMA, drawn.picture[inside] @ LUMA)[0, 1]


@pytest.fixture(scope="module")
def turned(photograph):
    return recover(taken(photograph(30, -8, 12)))


def test_the_face_falls_on_the_photo_in_its_pose(result, turned):
    photo = turned.photos[0].image
    before = photo.copy()
    drawn = repose(result.face, turned)
    assert drawn.camera.parameters[:3] == pytest.approx([30, -8, 12], abs=5)
    assert drawn.camera.scale == pytest.approx(1.4, rel=0.04)
    own, true = face_in(drawn.picture), face_in(under(photo, drawn))
    assert (own & true).sum() / (own | true).sum() > 0.9
    assert likeness(photo, drawn) > 0.8
    assert drawn.blur_px < 0.6
    assert (photo == before).all()


@pytest.mark.parametrize(("zoom", "blur"), [(1, 2.5), (0.4, 1.2), (0.15, 0.7)])
def test_it_takes_the_photos_pixels_and_blur(result, photograph, zoom, blur):
    photo = taken(photograph(15), zoom, blur)
    drawn = repose(result.face, recover(photo))
    assert drawn.eye_distance_px == pytest.approx(63 * 1.4 * zoom * np.cos(np.radians(15)), rel=0.1)
    assert drawn.blur_px == pytest.approx(blur, rel=0.25)
    assert likeness(photo, drawn) > 0.85


@pytest.mark.parametrize("side", [-1, 1])
def test_light_from_one_side_is_put_on_that_side(result, model, photograph, side):
    face, topology = result.face_alone, model.topology
    shading = 0.3 + 0.7 * (vertex_normals(face.vertices, face.triangles) @ [0.7 * side, 0, 0.7]).clip(0)
    atlas = face.atlas * topology.to_atlas(topology.blur(shading, 2.0)[:, None], len(face.atlas))
    photo = taken(photograph(atlas=atlas.astype(np.uint8)))
    drawn = repose(face, recover(photo))

    def right_to_left(picture):
        grey, half = picture @ LUMA * face_in(drawn.picture), len(picture) // 2
        return grey[:, half:].sum() / grey[:, :half].sum()

    assert side * np.log(right_to_left(under(photo, drawn))) > 0.3
    assert right_to_left(drawn.picture) == pytest.approx(right_to_left(under(photo, drawn)), rel=0.12)


def test_another_person_keeps_their_own_shape_tone_and_detail(result, turned):
    own = repose(result.face, turned)
    longer = result.face_alone.vertices * [1, 1.15, 1]
    other = repose(
        replace(result.face_alone, vertices=longer, atlas=result.face_alone.atlas[:, ::-1] // 2), turned
    )
    heights = [face_in(each.picture).any(1).sum() for each in (own, other)]
    tones = [each.picture[face_in(each.picture)].mean() for each in (own, other)]
    assert heights[1] / heights[0] == pytest.approx(1.15, abs=0.03)
    assert tones[1] / tones[0] == pytest.approx(0.5, abs=0.05)
    assert other.blur_px < 0.6


def test_a_grey_photo_gets_a_grey_face(result, turned):
    grey = cv2.cvtColor(turned.photos[0].image, cv2.COLOR_RGB2GRAY)
    assert np.ptp(repose(result.face, recover(grey)).picture, axis=2).max() == 0


def test_only_what_the_reference_did_not_show_is_tinted(result, turned):
    provenance = np.full_like(result.face_alone.provenance, 255)
    provenance[len(provenance) // 2 :] = 61, 139, 255
    drawn = repose(replace(result.face_alone, provenance=provenance), turned)
    changed = (drawn.tinted != drawn.picture).any(2)
    assert not changed[: len(changed) // 3].any()
    assert changed.sum() / face_in(drawn.picture).sum() == pytest.approx(drawn.shares["inferred"], abs=0.05)
    assert drawn.shares["inferred"] == pytest.approx(0.5, abs=0.1)  # half of the chart, unevenly spread
    assert drawn.shares["mirrored"] == pytest.approx(0, abs=0.02)
