from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage

from recovery_engine.deformation import explain, geodesic
from recovery_engine.deformation.explanation import PICTURE_SIDE
from recovery_engine.errors import InputError, NoFaceError
from recovery_engine.export.pictures import encode_png
from recovery_engine.geometry.camera import Camera
from recovery_engine.inputs import View
from recovery_engine.rendering.views import render


def bare(image):
    return View(image, mask=np.zeros(image.shape[:2], bool))


@pytest.fixture(scope="module")
def against_a_stranger(head_shot, second_portrait):
    return explain(head_shot, second_portrait)


def test_a_photo_does_not_differ_from_itself(head_shot):
    same = explain(head_shot, head_shot)
    assert (np.nanmax(same.difference), same.warp_mm, same.pose_degrees) == pytest.approx((0, 0, 0), abs=1e-3)
    assert np.nanmax(np.abs(np.diff(same.grid, axis=1) - [16, 0])) < 0.01


def test_a_scar_is_found_on_the_cheek_that_has_it(head_shot, result):
    x, y = result.landmarks()[280].astype(int).tolist()  # on the person's left cheek
    scarred = cv2.line(head_shot.copy(), (x - 5, y - 6), (x + 5, y + 6), (70, 40, 40), 3)
    found = explain(bare(scarred), bare(head_shot))
    scar = found.first.mean(2) < 0.5 * found.second.mean(2)
    row, column = np.median(np.argwhere(scar), 0).astype(int)
    assert column > 0.6 * PICTURE_SIDE
    assert np.nanmedian(found.difference[scar]) > 0.8
    assert ndimage.distance_transform_edt(~scar)[found.difference > 0.5].max() < 0.07 * PICTURE_SIDE
    assert found.shares["Cheeks"].difference > 2 * found.shares["Cheeks"].area
    red, _, blue = found.difference_picture()[row, column].astype(int)
    assert red > blue + 100


def test_a_turn_is_put_down_to_pose(photograph, against_a_stranger):
    turned = explain(photograph(yaw=25), photograph())
    assert turned.pose_degrees == pytest.approx(25, abs=5)
    assert turned.warp_mm < 0.6 * against_a_stranger.warp_mm
    assert np.nanmean(turned.difference) < 0.3 * np.nanmean(against_a_stranger.difference)
    assert sum(share.difference for share in turned.shares.values()) == pytest.approx(1, abs=1e-4)


def test_an_open_jaw_is_put_down_to_expression(model, result, photograph):
    jaw = model.shape.surface.expression[model.shape.expression_names.index("jawOpen")]
    mesh = result.recovery.vertices + 0.4 * jaw, model.topology.triangles, model.topology.uv
    opened = explain(
        photograph(), render(*mesh, result.surface.atlas, Camera(0, 0, 0, 1.4, 200, 200, 1 / 1500), 400)
    )
    assert opened.expression_share > 0.5
    assert opened.expression_mm > 0.5 * opened.warp_mm


def test_what_is_hidden_has_no_say(head_shot, second_portrait, lower_face):
    view = View(head_shot, mask=lower_face)
    painted = replace(view, source=np.where(lower_face[..., None], 255 - head_shot, head_shot))
    one, other = (explain(each, second_portrait) for each in (view, painted))
    for picture in ("grid_picture", "difference_picture"):
        assert np.array_equal(getattr(one, picture)(), getattr(other, picture)())
    assert np.isnan(one.difference[-PICTURE_SIDE // 3 :]).all()
    assert (one.shares["Mouth"], one.shares["Eyes"].area > 0.1) == (None, True)


def test_the_geodesic_runs_from_one_face_to_the_other(head_shot, second_portrait, against_a_stranger):
    path = geodesic(head_shot, second_portrait)
    assert 0 < path.energy < 0.8 * path.energy_unwarped
    middle = np.s_[120:260, 130:250]
    ends = against_a_stranger.first[middle].mean((0, 1)), against_a_stranger.second[middle].mean((0, 1))
    assert path.frames[[0, -1]][:, *middle].mean((1, 2)) == pytest.approx(np.array(ends), abs=8)
    assert (np.diff(np.abs(path.frames.astype(int) - path.frames[0]).mean((1, 2, 3))) > 0).all()


def test_a_photo_that_cannot_be_explained_is_named(head_shot, result, lower_face, tmp_path):
    with pytest.raises(NoFaceError, match="second photo"):
        explain(head_shot, np.zeros((64, 64), np.uint8))
    (tmp_path / "made.png").write_bytes(encode_png(head_shot))
    with pytest.raises(InputError, match=r"first photo.*reconstruction"):
        explain(tmp_path / "made.png", head_shot)
    face = result.photos[0].face
    with pytest.raises(InputError, match="too little of the same part"):
        explain(View(head_shot, face, lower_face), View(head_shot, face, ~lower_face))


@pytest.mark.parametrize("side", [64, 256], ids=["small", "enlarged again"])
def test_a_face_too_small_to_differ_is_refused(head_shot, result, side):
    small = cv2.resize(cv2.resize(head_shot, (64, 64), interpolation=cv2.INTER_AREA), (side, side))
    face, zoom = result.photos[0].face, side / len(head_shot)
    box = replace(face, x=face.x * zoom, y=face.y * zoom, size=face.size * zoom)
    with pytest.raises(InputError, match=r"first photo.*under 16 pixels"):
        explain(View(small, box), head_shot)


def test_the_shading_of_a_turned_nose_is_no_difference(shared):
    person = sorted((shared / "data/london/train").iterdir())[10]
    turned = explain(person / "neutral_front.jpg", person / "neutral_right_3quarter.jpg")
    beside_the_nose = turned.difference[120:230, 150:230]
    assert np.mean(beside_the_nose[np.isfinite(beside_the_nose)] > 0.4) < 0.05
