"""Learns the default matcher's fusion, and measures the error rates that ship with the matchers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.matching.calibration import calibrate
from recovery_engine.matching.conditions import Condition
from recovery_engine.matching.fusion import Fusion, plain_map, read_fusion
from recovery_engine.matching.matchers import FUSION_FILE
from recovery_engine.matching.network import required_network
from recovery_engine.matching.neural import Fused, Original
from recovery_engine.model.face_model import default_model
from recovery_engine.parallel import processes_for, spread
from recovery_engine.settings import MatcherName
from recovery_engine.training.matching_samples import Person, read_person
from recovery_engine.training.progress import Progress

# The pull of a map towards the plain one, and the probes that a mean needs to count for half.
# Chosen on the training people who have several photos.
_RIDGE, _MEAN_PRIOR = 30.0, 30
_N_FOLDS = 5


def learn_matching(photos: Sequence[Sequence[Path]], out: Path, progress: Progress) -> None:
    """From each person's photos."""
    advance, read = progress("Reading people", len(photos)), []
    for person in spread(read_person, list(enumerate(photos)), processes_for(len(photos))):
        read += [person] if person else []
        advance()
    save_matching(read, out)


def save_matching(people: Sequence[Person], out: Path) -> None:
    if len(people) < 2 * _N_FOLDS:
        raise InputError(f"Learning to match needs {2 * _N_FOLDS} people, and {len(people)} were usable.")
    out.mkdir(parents=True, exist_ok=True)
    arrays = {name: values.astype(np.float16) for name, values in vars(learn_fusion(people)).items()}
    np.savez_compressed(out / FUSION_FILE, allow_pickle=False, **arrays)
    network, model = required_network(), default_model()
    templates = np.array([person.reference.ravel() for person in people])
    probes = [(number, *probe) for number, person in enumerate(people) for probe in person.probes]
    # A probe is scored by a fusion that has not seen it.
    folds = [
        Fused(
            network,
            model,
            learn_fusion([each for number, each in enumerate(people) if number % _N_FOLDS != fold]),
        )
        for fold in range(_N_FOLDS)
    ]
    fused = np.array(
        [
            folds[number % _N_FOLDS].probe_of(views, quality).scores(templates)
            for number, quality, views in probes
        ]
    )
    original = np.array([views[0] for *_, views in probes]) @ templates[:, : network.dimension].T
    is_stranger = np.array([number for number, *_ in probes])[:, None] != np.arange(len(people))
    conditions = np.array([quality.condition for _, quality, _ in probes])
    for name, matcher, scores in (
        (MatcherName.DEFAULT, Fused(network, model, read_fusion(out / FUSION_FILE)), fused),
        (MatcherName.SFACE, Original(network, model), original),
    ):
        calibrate(matcher.score_key, scores, is_stranger, conditions).save(out / f"{name}.json")


def learn_fusion(people: Sequence[Person]) -> Fusion:
    references = np.array([person.reference for person in people])
    n, templates = references.shape[2], references.reshape(len(people), -1)
    centred, means, maps = templates - templates.mean(0), [], []
    for condition in Condition:
        samples = [
            (number, views.mean(0))
            for number, person in enumerate(people)
            for quality, views in person.probes
            if quality.condition is condition
        ]
        probes, prior = np.array([probe for _, probe in samples]).reshape(-1, n), plain_map(condition, n)
        means.append((probes.sum(0) + _MEAN_PRIOR * prior @ templates.mean(0)) / (len(probes) + _MEAN_PRIOR))
        probes = probes - means[-1]
        # Only the views of a reference that suit the condition are predicted.
        wanted = centred[[number for number, _ in samples]] * np.abs(prior).max(0)
        maps.append(
            prior
            + np.linalg.solve(probes.T @ probes + _RIDGE * np.eye(n), probes.T @ (wanted - probes @ prior))
        )
    covariance = centred.T @ centred / len(centred)
    return Fusion(*(np.asarray(each, np.float32) for each in (means, maps, templates.mean(0), covariance)))
