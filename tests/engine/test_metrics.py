from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier

from recovery_engine.errors import ModelError
from recovery_engine.matching.coefficients import Metric, load_coefficients, metrics_file, save_metrics
from recovery_engine.research.training.metric_learning import Triplets, cfa, lmnn
from recovery_engine.research.training.people import by_person
from recovery_engine.settings import MatcherName


def noisy_people(seed):
    """Who someone is lies in three dimensions, and three louder ones say nothing."""
    rng, people = np.random.default_rng(seed), np.arange(60).repeat(4)
    identity = rng.standard_normal((60, 3))[people] + rng.normal(0, 0.05, (240, 3))
    return np.hstack([identity, rng.normal(0, 1.5, (240, 3))]), people


def accuracy(rows, people):
    return KNeighborsClassifier(1).fit(rows[::2], people[::2]).score(rows[1::2], people[1::2])


def test_lmnn_learns_what_identifies_people_whom_it_has_not_seen():
    rows, people = noisy_people(1)
    assert accuracy(rows, people) < 0.4
    assert accuracy(rows @ lmnn(*noisy_people(0), margin=1, ridge=0.01), people) > 0.9


def test_lmnns_gradient_is_that_of_its_loss():
    rows, people = noisy_people(0)
    triplets, matrix = Triplets(rows[:-3], people[:-3], 1), np.random.default_rng(0).standard_normal((6, 6))
    numeric = approx_fprime(matrix.ravel(), lambda flat: triplets.loss(flat.reshape(6, 6))[0])
    np.testing.assert_allclose(triplets.loss(matrix)[1].ravel(), numeric, atol=0.01)


def test_cfa_gives_the_products_of_one_least_squares_filter_for_each_person():
    rows, people = noisy_people(0)
    filters = Ridge(0.1 * np.mean(np.sum(rows**2, 0)), fit_intercept=False).fit(rows, np.eye(60)[people])
    outputs, ours = filters.predict(rows), rows @ cfa(rows, people, 0.1)
    wanted, found = outputs @ outputs.T, ours @ ours.T
    np.testing.assert_allclose(found / np.trace(found), wanted / np.trace(wanted), atol=1e-9)


def test_metrics_serve_only_the_model_that_they_were_learnt_for(model, tmp_path):
    own = replace(model, file=tmp_path / "own.npz")
    with pytest.raises(ModelError, match="train-metrics"):
        load_coefficients(MatcherName.CFA, own)
    save_metrics(metrics_file(own.file), own, {MatcherName.CFA: Metric(np.ones(2), np.diag([3.0, 4.0]))})
    assert load_coefficients(MatcherName.CFA, own).metric(np.full(2, 2)) == pytest.approx([0.6, 0.8])
    with pytest.raises(ModelError, match="another face model"):
        load_coefficients(MatcherName.CFA, replace(own, sha256="0" * 64))
    metrics_file(own.file).write_bytes(b"PK")
    with pytest.raises(ModelError, match="damaged"):
        load_coefficients(MatcherName.CFA, own)


def test_only_labelled_folders_group_photos_into_people(tmp_path):
    photos = [tmp_path / name for name in ("all/x/1", "all/x/2", "known/a/1", "known/a/old/2", "known/b/1")]
    assert [len(person) for person in by_person(photos, [tmp_path / "known"])] == [1, 1, 2, 1]
