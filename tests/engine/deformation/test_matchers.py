import pickle

import numpy as np
import pytest

from recovery_engine.deformation.flow import lattice, warped
from recovery_engine.deformation.frontal import PIXEL_MM, SIDE, FittedFace, Frontal
from recovery_engine.deformation.sketch import Sketch, paired, shape_vector
from recovery_engine.deformation.statistics import learn_contrast
from recovery_engine.inputs import View
from recovery_engine.matching.baselines import BASELINES, aligned_patch, baseline
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.matching.reading import sight
from recovery_engine.research.training.relighting import relit
from recovery_engine.settings import MatcherName


@pytest.fixture(scope="module")
def face(result, model):
    return FittedFace(result.photos[0], result.fit, model)


@pytest.fixture(scope="module")
def views(face, head_shot, second_portrait):
    """The astronaut under other lamps, as she is, and a stranger."""
    return relit(face, np.random.default_rng(0)), View(head_shot), View(second_portrait)


@pytest.fixture(scope="module")
def patches(views, model):
    return [aligned_patch(sight(view, model)) for view in views]


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_prefers_the_same_person(patches, name):
    probe, *references = map(baseline(name).describe, patches)
    same, other = baseline(name).scores(probe, np.array(references))
    assert same > other + 0.2 * abs(other)


def test_deformation_prefers_the_same_person_in_other_light_and_across_a_turn(model, views, photograph):
    matcher = load_matcher(MatcherName.DEFORMATION, model)
    templates = np.array([matcher.template(view) for view in views[1:]])
    for view in (views[0], View(photograph(yaw=35))):
        probe = pickle.loads(sent := pickle.dumps(matcher.probe(view)))
        same, other = probe.scores(templates)
        assert same > other + 0.25
        assert probe.scores(templates[0]) == pytest.approx(probe.scores(templates)[0], abs=1e-4)
        assert len(sent) < 2 * templates[0].nbytes


@pytest.mark.parametrize("name", [MatcherName.DEFORMATION, MatcherName.WARP_DISTANCE])
def test_what_is_hidden_has_no_say_in_a_template(model, head_shot, lower_face, name):
    painted = np.where(lower_face[..., None], 255 - head_shot, head_shot)
    one, other = (
        load_matcher(name, model).template(View(each, mask=lower_face)) for each in (head_shot, painted)
    )
    assert np.array_equal(one, other)


def test_the_flow_finds_the_part_of_a_warp_that_the_fit_missed(face):
    frontal, rows = face.frontal(), lattice(SIDE, SIDE)[..., 1]
    drop = np.dstack([0 * rows, 1.5 * np.exp(-(((rows - 66) / 20) ** 2))])
    dropped = Frontal(warped(frontal.rgb, -drop), frontal.weight, warped(frontal.shape, -drop))
    reference, probe = paired(Sketch.of(dropped), [Sketch.of(frontal)]).shapes[0]
    truth = shape_vector(drop * PIXEL_MM, frontal.weight)
    assert np.linalg.norm(probe - reference - truth) < 0.4 * np.linalg.norm(truth)


def test_a_contrast_passes_over_how_one_person_varies():
    """Expression moves the first coordinate far. People differ, by much less, in the other two."""
    same, identity = np.diag([100, 0.01, 0.01]), np.diag([0, 1, 1])
    contrast = learn_contrast(np.zeros(3), np.eye(3), same, same + identity, 2, 0.1, 0)
    smiling_twin, solemn_stranger = contrast.cosines(
        np.array([[[9, 1, 0], [-9, 1, 0]], [[9, 1, 0], [9, 0, 1]]])
    )
    assert (smiling_twin, solemn_stranger) == pytest.approx((1, 0), abs=0.01)
