"""Measures how high strangers score against a track, on clips that are made of the training photos."""

import functools
import tempfile
from collections.abc import Mapping
from pathlib import Path

import joblib
import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.inputs import View
from recovery_engine.matching.calibration import Calibration, Curve
from recovery_engine.matching.interface import Probe
from recovery_engine.matching.matchers import TRACKS_FILE
from recovery_engine.matching.neural import LEARNT_FILE, Fused, Learnt
from recovery_engine.matching.photos import probe_of
from recovery_engine.matching.tracks import track_key
from recovery_engine.model.face_model import default_model
from recovery_engine.perception.face_network import required_network
from recovery_engine.pipeline.parallel import processes_for, spread
from recovery_engine.research.training.clips import clip_of
from recovery_engine.research.training.matching import SAME_PERSON, raised
from recovery_engine.research.training.matching_samples import People
from recovery_engine.research.training.progress import Progress

_CLIPS_A_GROUP, _REFERENCES_A_GROUP = 30, 200


def learn_track_rates(
    groups: Mapping[str, People], out: Path, progress: Progress, cache: Path | None
) -> None:
    """Among people who look alike, for the default matcher whose files are in `out`."""
    if not (out / LEARNT_FILE).is_file():
        raise InputError(f"{out} has no {LEARNT_FILE}. Learn the part 'default' first.")
    key = track_key(_matcher(out))
    work = functools.partial(joblib.Memory(cache, verbose=0).cache(_read), key, out)
    orders = [
        (group, photos[0], number < _CLIPS_A_GROUP)
        for group, people in groups.items()
        for number, photos in enumerate(people[:_REFERENCES_A_GROUP] if group else ())
    ]
    advance, found = progress("Reading clips and their strangers", len(orders)), dict[str, list]()
    for (group, *_), read in zip(orders, spread(work, orders, processes_for(len(orders))), strict=True):
        found.setdefault(group, []).extend([read] if read else [])
        advance()
    blocks = [_strangers(each) for each in found.values() if each]
    n_probes = sum(probe is not None for each in found.values() for _, probe in each)
    if (curve := Curve.if_enough(np.concatenate(blocks), n_probes)) is None:
        raise InputError(f"The {n_probes} clips that could be read are too few to measure an error rate.")
    Calibration(key, {}, functools.reduce(raised, blocks, curve)).save(out / TRACKS_FILE)


@functools.lru_cache(maxsize=1)
def _matcher(folder: Path) -> Fused:
    return Fused(required_network(), default_model(), Learnt.read(folder))


def _read(key: str, folder: Path, order: tuple[str, Path, bool]) -> tuple[np.ndarray, Probe | None] | None:
    """The photo's template, and the probe of its clip if it gets one. The key is for the cache."""
    matcher, (_, photo, has_clip) = _matcher(folder), order
    template = probe = None
    try:
        template = matcher.template(View(photo))
        if has_clip:
            with tempfile.TemporaryDirectory() as scratch:
                clip = Path(scratch, "clip.mkv")
                clip.write_bytes(
                    clip_of(photo, np.random.default_rng(list(f"{photo.parent.name}{photo.name}".encode())))
                )
                probe = probe_of(matcher, View(clip))
    except InputError:
        pass
    return None if template is None else (template, None if probe and probe.quality.why_unsuitable else probe)


def _strangers(group: list[tuple[np.ndarray, Probe | None]]) -> np.ndarray:
    templates = np.array([template for template, _ in group])
    plain = templates[:, : required_network().dimension]
    scores = [
        probe.normalised_scores(templates)[plain @ own <= SAME_PERSON]
        for own, (_, probe) in zip(plain, group, strict=True)
        if probe
    ]
    return np.concatenate([[], *scores])
