from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.stats import norm

from recovery_engine.errors import InputError, ModelError
from recovery_engine.geometry.window import Window
from recovery_engine.inputs import View
from recovery_engine.io.pairs import read_pairs
from recovery_engine.matching.calibration import Calibration, Curve, calibrate, load_calibration
from recovery_engine.matching.coefficients import SOLVERS
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.interface import LinearProbe
from recovery_engine.matching.matchers import calibration_for, load_matcher
from recovery_engine.matching.reading import sight
from recovery_engine.matching.search import Gallery, search
from recovery_engine.perception import crops, store
from recovery_engine.settings import MatcherName
from recovery_engine.training.degradations import Harm, degraded
from recovery_engine.training.matching import learn_fusion
from recovery_engine.training.matching_samples import Person

CLEAR = ProbeQuality(40, 0, 0, False)


@pytest.fixture(scope="module")
def gaussian():
    return Calibration(
        "key", {Condition.CLEAR: Curve.of(np.random.default_rng(0).standard_normal(10**6), 100)}
    )


def test_alignment_recovers_the_window_that_a_face_was_placed_by():
    window = Window(300, 200, 90, 25)
    places = np.column_stack([crops._PLACES.real, crops._PLACES.imag])
    found = crops.aligned_window(window.to_photo((places + 0.5) / crops.SIDE))
    assert list(vars(found).values()) == pytest.approx([300, 200, 90, 25])


@pytest.mark.parametrize(("score", "measured"), [(0, True), (2, True), (3.7, True), (4.8, False)])
def test_calibration_recovers_a_known_tail_and_says_where_it_ends(gaussian, score, measured):
    rate = gaussian.rate(score, Condition.CLEAR, np.zeros(1))
    assert np.log(rate.value) == pytest.approx(norm.logsf(score), abs=0.15 if measured else 1)
    assert rate.is_measured is measured


def test_no_score_is_called_far_rarer_than_calibration_could_see(gaussian):
    assert gaussian.rate(50, Condition.CLEAR, np.zeros(1)).value == pytest.approx(1e-8, rel=1e-3)


def test_a_larger_gallery_makes_a_score_less_rare(gaussian):
    one, many = (gaussian.rate(3, Condition.CLEAR, np.full(n, -1.0)).value for n in (1, 500))
    assert many == pytest.approx(1 - (1 - one) ** 500)


@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (1, 1.2)], ids=["usual", "look-alikes"])
def test_about_one_search_of_strangers_in_a_hundred_gives_a_candidate(gaussian, shift, spread):
    rng = np.random.default_rng(1)
    gallery = Gallery(np.eye(400), np.arange(400))
    firsts = [
        search(LinearProbe(rng.normal(shift, spread, 400), 0, CLEAR), gallery, gaussian, 1)[0]
        for _ in range(3000)
    ]
    assert 0.002 < np.mean([lead.decision == "candidate" for lead in firsts]) < 0.02


@pytest.mark.parametrize("quality", [ProbeQuality(8, 0, 0, False), ProbeQuality(40, 0.9, 0.9, False)])
def test_a_probe_whose_errors_are_unknown_is_never_a_candidate(gaussian, quality):
    (lead,) = search(
        LinearProbe(np.array([100.0]), 0, quality), Gallery(np.ones((1, 1)), np.zeros(1)), gaussian, 5
    )
    assert (lead.decision, lead.rate) == ("unsuitable", None)


@pytest.mark.parametrize(("size", "decision"), [(900_000, "candidate"), (1_100_000, "unsuitable")])
def test_a_gallery_in_which_no_score_could_pass_never_gives_no_candidate(gaussian, size, decision):
    templates = np.r_[100.0, np.zeros(size)][:, None]
    (lead,) = search(LinearProbe(np.ones(1), 0, CLEAR), Gallery(templates, np.arange(size + 1)), gaussian, 1)
    assert lead.decision == decision


def test_a_search_is_exact_and_lists_each_person_once():
    rng = np.random.default_rng(2)
    templates, people = rng.standard_normal((2000, 8)), np.r_[np.zeros(500), rng.integers(1, 300, 1500)]
    probe = LinearProbe(rng.standard_normal(8), 0, CLEAR)
    templates[:500] += 3 * probe.query  # one person fills the head of the list
    scores = probe.scores(templates)
    expected = sorted((scores[people == person].max() for person in np.unique(people)), reverse=True)[:5]
    assert [score for _, score in Gallery(templates, people).best(scores, 5)] == expected


def test_each_lead_has_its_persons_rank_by_the_originals_alone(gaussian):
    templates = np.array([[1, 9], [3, 0], [2, 8], [4, 1], [5, 2], [0, 7]], np.float32)
    gallery = Gallery(templates, np.array([0, 0, 1, 2, 2, 3]))
    leads = search(LinearProbe(np.array([0, 1]), 0, CLEAR, np.array([1])), gallery, gaussian, 3)
    assert [(lead.row, lead.original_rank, lead.original_score) for lead in leads] == [
        (0, 2, 3),
        (2, 3, 2),
        (5, 4, 0),
    ]


def test_a_calibration_ignores_mates_and_thin_conditions_and_survives_its_file(tmp_path):
    scores, is_stranger = np.random.default_rng(3).random((200, 200)), ~np.eye(200, dtype=bool)
    scores[~is_stranger] = 50
    measured = calibrate("key", scores, is_stranger, np.array(["clear"] * 190 + ["tiny"] * 10))
    assert list(measured.curves) == ["clear"]
    assert measured.curves[Condition.CLEAR].scores[-1] < 1
    measured.save(tmp_path / "site.json")
    assert load_calibration(tmp_path / "site.json") == measured
    (tmp_path / "site.json").write_text((tmp_path / "site.json").read_text().replace("0.999", "7"))
    with pytest.raises(ModelError, match="damaged"):
        load_calibration(tmp_path / "site.json")


def test_fusion_learns_to_undo_a_condition_and_scores_strangers_in_deviations():
    rng, tiny = np.random.default_rng(4), ProbeQuality(8, 0, 0, False)
    identities = rng.standard_normal((600, 16))
    people = [
        Person(np.tile(each, (4, 1)), [(tiny, np.tile(np.roll(each, 1) + 5, (3, 1)))]) for each in identities
    ]
    fusion, templates = learn_fusion(people[:500]), np.tile(identities[500:], 4)
    scores = np.array(
        [LinearProbe(*fusion.query(each.probes[0][1], tiny), tiny).scores(templates) for each in people[500:]]
    )
    assert np.mean(scores.argmax(1) == np.arange(100)) > 0.85
    strangers = scores[~np.eye(100, dtype=bool)]
    assert (strangers.mean(), strangers.std()) == pytest.approx((0, 1), abs=0.15)


@pytest.mark.parametrize(
    ("harm", "conditions"),
    [(Harm.EYES, {"eyes hidden"}), (Harm.LOWER_FACE, {"lower face hidden"}), (Harm.SMALL, {"small", "tiny"})],
)
def test_a_probes_condition_is_recognised(model, head_shot, result, harm, conditions):
    view = degraded(head_shot, result.landmarks(), harm, np.random.default_rng(1))
    assert sight(view, model).quality.condition in conditions


@pytest.mark.parametrize(("eye_px", "is_unsuitable"), [(8, False), (3.5, True)])
def test_enlarging_a_tiny_face_does_not_make_it_clear(model, head_shot, eye_px, is_unsuitable):
    sharp = sight(View(head_shot), model)
    zoom = eye_px / sharp.quality.eye_px
    small = cv2.resize(head_shot, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    enlarged = cv2.resize(small, head_shot.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    quality = sight(View(enlarged, sharp.photo.face), model).quality
    assert sharp.quality.condition is Condition.CLEAR
    assert quality.eye_px == pytest.approx(eye_px, rel=0.3)
    assert bool(quality.why_unsuitable) == is_unsuitable


@pytest.mark.parametrize("name", [MatcherName.DEFAULT, MatcherName.SFACE, MatcherName.DEFORMATION, *SOLVERS])
def test_the_shipped_error_rates_are_of_the_shipped_matcher_in_every_condition(sface, model, name):
    # A coefficient matcher needs a 3D fit, which too few training faces in profile have.
    lacking = {Condition.TURNED} if name in SOLVERS else set()
    assert set(calibration_for(load_matcher(name, model)).curves) == set(Condition) - lacking


def test_a_sites_own_network_gets_its_own_input_keys_and_no_shipped_rates(model, head_shot, monkeypatch):
    # This one averages blocks of 8 x 8 pixels, and flattens them.
    monkeypatch.setenv("FRWEB_FACE_NETWORK", str(Path(__file__).parents[1] / "samples" / "blocks.onnx"))
    matcher = load_matcher(MatcherName.DEFAULT, model)
    red = matcher.network(np.full((112, 112, 3), (255, 0, 0), np.uint8))
    assert np.sign(red.reshape(3, -1)).mean(1).tolist() == [1, -1, -1]
    template = matcher.template(View(head_shot))
    same, darker = (matcher.probe(View(each)).scores(template) for each in (head_shot, head_shot // 2))
    assert same > 0.8 > darker
    assert store.SFACE.sha256[:16] not in matcher.template_key
    assert calibration_for(matcher) is None


def test_a_network_that_is_no_network_is_named(model, head_shot, tmp_path, monkeypatch):
    (tmp_path / "own.onnx").write_text("not a model")
    monkeypatch.setenv("FRWEB_FACE_NETWORK", str(tmp_path / "own.onnx"))
    with pytest.raises(ModelError, match=r"own\.onnx is not an ONNX model"):
        load_matcher(MatcherName.DEFAULT, model).template(View(head_shot))


@pytest.mark.parametrize(
    "text",
    [
        "probe,reference\na b.jpg,é.jpg\n",
        "\ufeffPairs, March\r\n\r\nNote; Reference ;PROBE\r\nx;é.jpg;a b.jpg\r\n;;\r\n",
        'probe\treference\n"a b.jpg"\t é.jpg',
    ],
)
def test_pairs_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8", newline="")
    assert read_pairs(tmp_path / "pairs.csv") == [("a b.jpg", "é.jpg")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n", "headers"),
        ("probe,reference\na.jpg\n", "Line 2"),
        ("probe,reference\na,1.jpg,b\n", "Line 2"),
    ],
)
def test_a_bad_table_of_pairs_names_its_fault(tmp_path, text, cause):
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs.csv")
