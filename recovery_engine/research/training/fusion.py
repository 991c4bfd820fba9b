"""Learns, for each condition, the map from a probe to its person's reference."""

from collections.abc import Sequence

import numpy as np

from recovery_engine.matching.conditions import Condition
from recovery_engine.matching.fusion import Fusion, plain_map
from recovery_engine.research.training.matching_samples import Sample

# The pull of a map towards the plain one, for each probe, and the probes that a mean needs to count for half.
# Chosen on the training people who have several photos.
_RIDGE, _MEAN_PRIOR = 0.012, 30


def learn_fusion(samples: Sequence[Sample]) -> Fusion:
    """A person's first plain photo is their reference, which for most is the probe's own photo unspoilt."""
    references = {
        each.order.person: each.reference.views.ravel()
        for each in reversed(samples)
        if each.reference and not each.order.kind
    }
    templates, n = np.array(list(references.values())), samples[0].probe.views.shape[1]
    usual, means, maps = templates.mean(0), [], []
    for condition in Condition:
        own = [each for each in samples if each.quality.condition is condition]
        own = [each for each in own if each.order.person in references]
        probes, prior = (
            np.reshape([each.probe.views.mean(0) for each in own], (-1, n)),
            plain_map(condition, n),
        )
        means.append((probes.sum(0) + _MEAN_PRIOR * prior @ usual) / (len(probes) + _MEAN_PRIOR))
        probes = probes - means[-1]
        # Only the views of a reference that suit the condition are predicted.
        wanted = np.reshape([references[each.order.person] - usual for each in own], (-1, len(usual)))
        errors = wanted * np.abs(prior).max(0) - probes @ prior
        ridge = _RIDGE * (len(probes) + n) * np.eye(n)
        maps.append(prior + np.linalg.solve(probes.T @ probes + ridge, probes.T @ errors))
    covariance = np.cov(templates, rowvar=False)
    return Fusion(*(np.asarray(each, np.float32) for each in (means, maps, usual, covariance)))
