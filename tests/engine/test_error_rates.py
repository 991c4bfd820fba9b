from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from recovery_engine.errors import ModelError
from recovery_engine.matching.calibration import Calibration, Curve, calibrate, load_calibration
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.interface import LinearProbe
from recovery_engine.matching.search import Gallery, search, why_no_decision
from recovery_engine.matching.self_search import with_own_rates

CLEAR = ProbeQuality(40, 0, 0, False)


@pytest.fixture(scope="module")
def gaussian():
    return Calibration(
        "key", {Condition.CLEAR: Curve.of(np.random.default_rng(0).standard_normal(10**6), 100)}
    )


class Cosine:
    """Templates are unit vectors, and a score is their product in a stranger's deviations, times `gain`."""

    has_rates = True

    def __init__(self, gain):
        self.gain = gain * 8

    def templates(self, count, seed):
        rows = np.random.default_rng(seed).standard_normal((count, 64), np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def probe(self, template):
        return LinearProbe(self.gain * template, 0, CLEAR)

    probe_from = probe


def share_with_candidate(probes, gallery, calibration):
    return np.mean([search(probe, gallery, calibration, 1)[0].decision == "candidate" for probe in probes])


@pytest.mark.parametrize("score", [0, 2, 3.7])
def test_calibration_recovers_a_known_tail(gaussian, score):
    rate = gaussian.curves[Condition.CLEAR].rate(score)
    assert (np.log(rate.value), rate.is_measured) == (pytest.approx(norm.logsf(score), abs=0.15), True)


@pytest.mark.parametrize("score", [4.8, 50])
def test_no_score_is_called_rarer_than_calibration_could_see(gaussian, score):
    rate = gaussian.curves[Condition.CLEAR].rate(score)
    assert (rate.value, rate.is_measured) == (pytest.approx(10 / 10**6), False)


def test_a_larger_gallery_makes_a_score_less_rare(gaussian):
    one, many = (gaussian.curves[Condition.CLEAR].rate(3, n).value for n in (1, 500))
    assert many == pytest.approx(1 - (1 - one) ** 500)


@pytest.mark.parametrize(
    ("size", "shift", "spread", "most"),
    [(400, 0, 1, 0.02), (400, 1, 1.2, 0.02), (20, 0, 1, 0.02), (20, 2, 1, 0.04)],
    ids=["usual", "look-alikes", "short list", "short list that is spoilt alike"],
)
def test_about_one_search_of_strangers_in_a_hundred_gives_a_candidate(gaussian, size, shift, spread, most):
    scores = np.random.default_rng(1).normal(shift, spread, (2000, size))
    probes = (LinearProbe(each, 0, CLEAR) for each in scores)
    assert 0.002 < share_with_candidate(probes, Gallery(np.eye(size), np.arange(size)), gaussian) < most


def test_people_are_ranked_by_score_and_decided_by_normalised_score(gaussian):
    class Wary(LinearProbe):
        def normalised_scores(self, templates):
            return templates[:, 0] - templates[:, 1]

    gallery = Gallery(np.array([[6.0, 0], [7, 6]]), np.arange(2))
    leads = search(Wary(np.array([1, 0]), 0, CLEAR), gallery, gaussian, 2)
    assert [(each.rank, each.score, each.decision) for each in leads] == [
        (1, 7, "no candidate"),
        (2, 6, "candidate"),
    ]


def test_a_track_is_judged_by_its_own_rates_where_those_are_higher(gaussian):
    gallery, track = Gallery(np.ones((1, 1)), np.zeros(1)), replace(CLEAR, frames=(3, 4))
    strangers = np.random.default_rng(0).normal(size=100_000)

    def rate(quality, shift):
        calibration = replace(gaussian, tracks=Curve.of(strangers + shift, 100))
        return search(LinearProbe(np.array([2.0]), 0, quality), gallery, calibration, 1)[0].rate.value

    # The normal distribution's tails beyond 2 and beyond 1.
    assert [rate(CLEAR, 1), rate(track, -1), rate(track, 1)] == pytest.approx([0.023, 0.023, 0.159], rel=0.15)
    assert "No error rates of tracks" in why_no_decision(track, gallery, gaussian)


def test_many_photos_of_the_right_person_do_not_count_against_them(gaussian):
    gallery = Gallery(np.r_[np.full(30, 6.0), np.zeros(8)][:, None], np.r_[np.zeros(30), 1:9])
    assert share_with_candidate([LinearProbe(np.ones(1), 0, CLEAR)], gallery, gaussian) == 1


@pytest.mark.parametrize(("gain", "photos_each"), [(1, 1), (1.6, 1), (1, 5)])
def test_a_large_gallery_measures_its_own_rate_whatever_calibration_says(gaussian, gain, photos_each):
    matcher, n_people = Cosine(gain), 3000 // photos_each
    gallery = Gallery(matcher.templates(n_people, 0).repeat(photos_each, 0), np.arange(3000) // photos_each)
    assert "too few comparisons" in why_no_decision(CLEAR, gallery, gaussian)
    gallery = with_own_rates(gallery, matcher)
    assert (
        0.001
        < share_with_candidate(map(matcher.probe, matcher.templates(2500, 1)), gallery, gaussian)
        < 0.014
    )
    (lead,) = search(matcher.probe(gallery.templates[0]), gallery, gaussian, 1)
    assert (gallery.people[lead.row], lead.decision, lead.rate.is_measured) == (0, "candidate", False)
    assert lead.rate.value > 1 / n_people


def test_many_photos_of_a_few_people_are_too_little_to_measure_on(gaussian):
    matcher = Cosine(1)
    gallery = with_own_rates(Gallery(matcher.templates(3000, 0), np.arange(3000) // 100), matcher)
    assert search(matcher.probe(gallery.templates[0]), gallery, gaussian, 1)[0].decision == "unsuitable"


@pytest.mark.parametrize(("shift", "rise"), [(1, 1), (-1, 0)])
def test_a_sites_calibration_can_raise_a_rate_but_not_lower_it(gaussian, shift, rise):
    site = Curve.of(np.random.default_rng(5).normal(shift, 1, 10**5), 100)
    curves = gaussian.tightened_by(Calibration("key", {Condition.CLEAR: site, Condition.TINY: site})).curves
    assert list(curves) == [Condition.CLEAR]
    assert curves[Condition.CLEAR].scores_at([0.01, 1e-5]) == pytest.approx(
        norm.isf([0.01, 1e-5]) + rise, abs=0.25
    )


@pytest.mark.parametrize(
    "quality",
    [
        ProbeQuality(8, 0, 0, False),
        ProbeQuality(40, 0.9, 0.9, False),
        ProbeQuality(40, 0, 0, False, loss=0.99),
    ],
)
def test_a_probe_whose_errors_are_unknown_is_never_a_candidate(gaussian, quality):
    (lead,) = search(
        LinearProbe(np.array([100.0]), 0, quality), Gallery(np.ones((1, 1)), np.zeros(1)), gaussian, 5
    )
    assert (lead.decision, lead.rate) == ("unsuitable", None)


@pytest.mark.parametrize(("size", "decision"), [(900, "candidate"), (1100, "unsuitable")])
def test_a_gallery_in_which_no_score_could_pass_never_gives_no_candidate(gaussian, size, decision):
    templates = np.r_[100.0, np.zeros(size)][:, None]
    (lead,) = search(LinearProbe(np.ones(1), 0, CLEAR), Gallery(templates, np.arange(size + 1)), gaussian, 1)
    assert lead.decision == decision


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
