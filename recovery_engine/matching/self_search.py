"""A large gallery measures its own error rates: it is searched for its own photos, each person left out."""

from dataclasses import replace

import numpy as np

from recovery_engine.matching.calibration import Curve
from recovery_engine.matching.interface import Matcher, SelfSearching
from recovery_engine.matching.search import Gallery

# The built-in rates reach a gallery of this size, and with fewer photos 1 search in 100 is too few to count.
FEWEST_PHOTOS, FEWEST_PEOPLE = 1000, 200
_FEWEST_SEARCHES, _MOST_SEARCHES, _MOST_COMPARISONS = 1000, 5000, 10**9
_SCORES_AT_ONCE = 10**8
_N_LISTED = 100  # more than a search lists, and fewer than any such gallery has strangers
_FEWEST_EVENTS, _N_KNOTS = 3, 30
_COMMON_RATES = np.array([0.999, 0.9, 0.5, 0.1, 0.01])


def with_own_rates(gallery: Gallery, matcher: Matcher) -> Gallery:
    """The same gallery, if it is too small or the matcher cannot do it."""
    n_photos, n_people = len(gallery.people), len(np.unique(gallery.people))
    if n_photos < FEWEST_PHOTOS or n_people < FEWEST_PEOPLE:
        return gallery
    if not (isinstance(matcher, SelfSearching) and matcher.has_rates):
        return gallery
    n_searches = np.clip(_MOST_COMPARISONS // n_photos, _FEWEST_SEARCHES, _MOST_SEARCHES)
    rows = np.random.default_rng(0).permutation(n_photos)[:n_searches]
    best, crowds = _search_for(rows, gallery, matcher)
    common = np.quantile(np.concatenate(crowds), 1 - _COMMON_RATES)
    curve = Curve(common.tolist(), _COMMON_RATES.tolist(), len(rows), len(rows) * (n_photos - 1))
    best = np.sort([curve.discounted(*each) for each in zip(best, crowds, strict=True)])[::-1]
    # One person's searches go alike, so a rate must rest on more than one person.
    fewest = max(_FEWEST_EVENTS, len(rows) / n_people)
    events = np.unique(np.geomspace(fewest, 0.9 * len(rows), _N_KNOTS).round().astype(int))[::-1]
    # Two standard errors are added to each count, so that a lucky sample does not understate a rate.
    of_searches = (events + 2 * np.sqrt(events)) / len(rows)
    scores = np.maximum.accumulate(np.r_[common, best[events - 1]])
    rates = np.r_[_COMMON_RATES, -np.expm1(np.log1p(-of_searches) / n_photos)]
    return replace(gallery, own_curve=replace(curve, scores=scores.tolist(), rates=rates.tolist()))


def _search_for(
    rows: np.ndarray, gallery: Gallery, matcher: SelfSearching
) -> tuple[np.ndarray, list[np.ndarray]]:
    """For each of these photos, the best stranger's normalised score, and those of the crowd."""
    best, crowds = [], []
    for batch in np.array_split(rows, 1 + len(rows) * len(gallery.people) // _SCORES_AT_ONCE):
        probes = [matcher.probe_from(gallery.templates[row]) for row in batch]
        products = np.array([each.query for each in probes]) @ gallery.templates.T
        for person, probe, scores in zip(gallery.people[batch], probes, products, strict=True):
            scores[gallery.people == person] = -np.inf
            listed = np.argpartition(scores, -_N_LISTED)[-_N_LISTED:]
            best.append(probe.normalised_scores(gallery.templates[listed]).max())
            crowds.append(
                probe.normalised_scores(gallery.crowd_templates)[gallery.people[gallery.crowd] != person]
            )
    return np.array(best), crowds
