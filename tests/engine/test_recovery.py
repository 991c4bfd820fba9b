import subprocess
import sys

import cv2
import numpy as np
import pytest

from recovery_engine import recover
from recovery_engine.errors import InputError, NoFaceError
from recovery_engine.inputs import View
from recovery_engine.model import colour
from recovery_engine.model.components import Component
from recovery_engine.pipeline.stages import Stage
from recovery_engine.research.evaluation.trial import on_grid, psnr
from recovery_engine.settings import Settings, Solver

LEFT_CHEEK = 280  # a landmark


def darkness_at(result, landmark):
    """How much darker the texture's darkest spot near a landmark is than the skin around it."""
    atlas = result.surface.atlas.mean(2)
    x, y = (result.model.topology.uv[result.model.topology.landmark_vertices[landmark]] * len(atlas)).astype(
        int
    )
    reach = len(atlas) // 28
    patch = cv2.blur(atlas, (3, 3))[y - reach : y + reach, x - reach : x + reach]
    return np.median(patch) - patch.min()


def test_the_photos_own_pixels_stay(head_shot):
    result = recover(head_shot, settings=Settings(even_light=False))
    view = result.observations[0]
    assert psnr(on_grid(result), view.rgb, view.seen > 0.99) > 34
    assert np.array_equal(result.restored(), head_shot)
    assert result.surface.provenance.fractions["observed"] > 0.55


def test_the_face_has_a_nose(result):
    own, usual = (
        each[4, 2] - each[[98, 327], 2].mean()
        for each in (
            result.recovery.vertices[result.model.topology.landmark_vertices],
            result.model.shape.landmarks.mean,
        )
    )
    assert own == pytest.approx(usual, abs=6)  # adults' noses vary by about 3 mm


@pytest.mark.parametrize("yaw", [-40, 40])
def test_a_turned_face_gives_its_pose_and_its_hidden_side(result, photograph, yaw):
    turned = recover(photograph(yaw))
    assert turned.summary()["yaw"] == pytest.approx(yaw, abs=7)
    mean = colour.to_rgb(colour.unpack(turned.model.texture.mean, turned.model.topology))
    far_cheek = turned.model.topology.landmark_vertices[352 if yaw > 0 else 123]
    assert turned.surface.provenance.shares[far_cheek].argmax() == 1
    own, average = (
        psnr(each, on_grid(result), result.observations[0].seen) for each in (on_grid(turned), mean)
    )
    assert own > average + 3


def test_a_mole_appears_exactly_once(model, mean_atlas, photograph):
    place = model.topology.uv[model.topology.landmark_vertices[LEFT_CHEEK]] * len(mean_atlas)
    atlas = cv2.circle(mean_atlas.copy(), place.astype(int).tolist(), 5, (60, 35, 25), -1)
    with_mole, without = (recover(photograph(-40, atlas=each)) for each in (atlas, mean_atlas))
    twin = model.topology.landmark_mirror[LEFT_CHEEK]
    assert with_mole.surface.provenance.shares[model.topology.landmark_vertices[twin], 1] > 0.5
    assert darkness_at(with_mole, LEFT_CHEEK) > darkness_at(without, LEFT_CHEEK) + 40
    assert darkness_at(with_mole, twin) < darkness_at(without, twin) + 5


def test_irises_and_teeth_are_never_mirrored(model, head_shot):
    mask = np.zeros(head_shot.shape[:2], bool)
    mask[:, 245:] = True
    shares = recover(head_shot, mask=mask).surface.provenance.shares
    centres = model.topology.blur(model.topology.eyes | model.topology.mouth, 1.0) > 0.6
    assert shares[:, 1].mean() > 0.2
    assert shares[centres, 1].max() == 0


@pytest.mark.parametrize("solver", list(Solver))
def test_a_fill_beats_inpainting(head_shot, result, solver):
    points, mask = np.array(result.summary()["landmarks"]).astype(int), np.zeros(head_shot.shape[:2], bool)
    mask[points[19, 1] : points[29, 1], points[17, 0] : points[26, 0]] = True
    filled = recover(head_shot, mask=mask, settings=Settings(solver))
    inpainted = cv2.inpaint(head_shot, mask.view(np.uint8), 5, cv2.INPAINT_TELEA)
    assert psnr(filled.restored(), head_shot, mask) > psnr(inpainted, head_shot, mask) + 1
    assert (np.mean(filled.recovery.texture_coefficients == 0) > 0.3) == (solver is Solver.L1)


def test_what_lies_under_a_mask_changes_nothing(head_shot, lower_face):
    noise = np.random.default_rng(0).integers(0, 256, head_shot.shape, np.uint8)
    plain, other = (
        recover(np.where(lower_face[..., None], under, head_shot), mask=lower_face)
        for under in (head_shot, noise)
    )
    assert plain.summary()["landmarks"] == other.summary()["landmarks"]
    assert np.array_equal(plain.recovery.coefficients, other.recovery.coefficients)
    lips = plain.model.topology.components == Component.LIPS
    assert plain.surface.provenance.shares[lips, 2].min() > 0.99


def test_less_is_observed_as_the_face_shrinks(head_shot):
    summaries = [
        recover(cv2.resize(head_shot, None, fx=px / 86, fy=px / 86, interpolation=cv2.INTER_AREA)).summary()
        for px in (30, 15, 5)
    ]
    assert [each["pyramid_level"] for each in summaries] == [5, 4, 2]
    assert (
        summaries[0]["observed_fraction"]
        > 1.5 * summaries[1]["observed_fraction"]
        > 3 * summaries[2]["observed_fraction"]
    )
    assert ["average face" in each["notes"][0] for each in summaries] == [False, False, True]
    assert summaries[2]["restored_scale"] >= 8


def test_a_grey_photo_gives_a_grey_face(head_shot):
    assert np.ptp(recover(cv2.cvtColor(head_shot, cv2.COLOR_RGB2GRAY)).surface.atlas, axis=2).max() <= 1


def test_neutral_shuts_the_smile(head_shot, result):
    neutral = recover(head_shot, settings=Settings(neutral=True))
    upper, lower = result.model.topology.landmark_vertices[[13, 14]]
    smile, shut = (
        each.recovery.vertices[upper, 1] - each.recovery.vertices[lower, 1] for each in (result, neutral)
    )
    assert shut < 3 < 6 < smile


def test_two_sides_make_one_face(result, photograph):
    left, right = photograph(-35), (photograph(35) * 0.7).astype(np.uint8)
    one, both = recover(left), recover([left, right])
    assert both.surface.provenance.fractions["observed"] > one.surface.provenance.fractions["observed"] + 0.2
    colours, topology = on_grid(both), both.model.topology
    cheeks = colours[topology.landmark_vertices[[LEFT_CHEEK, topology.landmark_mirror[LEFT_CHEEK]]]].mean(1)
    assert cheeks[0] == pytest.approx(cheeks[1], rel=0.12)
    assert both.summary()["other_views"][0]["yaw"] == pytest.approx(35, abs=7)


def test_given_landmarks_are_kept(head_shot, result):
    points = np.array(result.summary()["landmarks"])
    points[48:] += [0, 4]
    assert np.allclose(recover(View(head_shot, points68=points)).summary()["landmarks"], points)


def test_landmarks_from_a_resized_copy_are_refused(head_shot, result):
    with pytest.raises(InputError, match=r"would fit it at 2\.\d times"):
        recover(View(head_shot, points68=np.array(result.summary()["landmarks"]) / 2.2))


def test_a_face_cut_by_the_frame_says_so(head_shot, result):
    assert not result.warnings()
    assert "beyond the frame" in " ".join(recover(head_shot[:, :270]).warnings())


def test_stages_are_reported_in_order(head_shot):
    stages = []
    recover(head_shot, on_stage=stages.append)
    assert stages == list(Stage)


def test_bad_arguments_name_their_fault(head_shot):
    with pytest.raises(NoFaceError, match="no face 2"):
        recover(head_shot, face=2)
    with pytest.raises(InputError, match="mask is 3 x 2 pixels"):
        recover(head_shot, mask=np.ones((2, 3), bool))
    with pytest.raises(InputError, match="uint8"):
        recover(head_shot / 255)
    with pytest.raises(NoFaceError, match="Photo 2"):
        recover([head_shot, np.zeros((50, 50), np.uint8)])


def test_the_engine_runs_without_django():
    code = "import sys; from recovery_engine import recover; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
