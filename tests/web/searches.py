"""Searches made row by row, and a stand-in matcher, for tests that are not about the engine."""

import io
from dataclasses import asdict

import numpy as np
from PIL import Image

from frweb.galleries.state import state_of
from frweb.jobs.models import Job
from frweb.searches import services
from frweb.searches.calibrations import Rates
from frweb.searches.models import Candidate
from recovery_engine.errors import NoFaceError
from recovery_engine.matching.calibration import Calibration, Curve
from recovery_engine.matching.conditions import Condition, ProbeQuality
from recovery_engine.matching.interface import LinearProbe

CLEAR, SCARF = ProbeQuality(60, 0, 0, False), ProbeQuality(60, 0, 0.9, False)


class StandIn:
    """Knows the pictures that it has made. Strangers' scores are standard normal, and a person's own 8."""

    name, template_key, score_key, caution = "default", "test", "stand-in", None
    has_rates = True

    def __init__(self):
        self.known = {}
        strangers = Curve.of(np.random.default_rng(0).normal(size=100_000), 500)
        self.calibration = Calibration(
            self.score_key, dict.fromkeys((Condition.CLEAR, Condition.LOWER_FACE_HIDDEN), strangers)
        )

    def vector(self, person):
        vector = np.random.default_rng(person).normal(size=64).astype(np.float32)
        return vector / np.linalg.norm(vector)

    def picture(self, person, quality=CLEAR, likeness=1.0):
        """With no `quality` it holds no face."""
        Image.new("RGB", (512, 512), len(self.known)).save(content := io.BytesIO(), "PNG", compress_level=1)
        self.known[content.getvalue()] = likeness * self.vector(person), quality
        return content.getvalue()

    def template(self, view):
        return self.known[view.source.getvalue()][0]

    def probe_from(self, template):
        return LinearProbe(8 * template, 0, CLEAR)

    def probe(self, view):
        vector, quality = self.known[view.source.getvalue()]
        if quality is None:
            raise NoFaceError("No face was found.")
        return LinearProbe(8 * vector, 0, quality, original=-vector)


def make_search(user, face, photos, n_leads=1):
    """A finished search that lists these photos of one gallery. The rest are below the threshold."""
    search, matcher = services.start_search(user, face, photos[0].gallery, "Warrant 12"), StandIn()
    Job.objects.filter(pk=search.job_id).update(state="done")
    search.refresh_from_db()
    search.outcome, search.n_leads = "candidates" if n_leads else "no_candidate", n_leads
    search.gallery_state = asdict(state_of(search.gallery)) | {"n_templates": len(photos), "caution": None}
    hashes = dict.fromkeys(("sha256", "original_sha256"), face.exhibit.original.sha256)
    search.recipe = {
        "input": hashes | dict.fromkeys(("box", "revision", "checked_by", "returned_by")),
        "matcher": {key: getattr(matcher, key) for key in ("name", "template_key", "score_key", "caution")},
        "model_sha256": "0" * 64,
        "quality": asdict(CLEAR),
        "calibration": Rates(matcher.calibration, None).recipe(CLEAR),
        "threshold": 0.01,
        "version": "0",
    }
    search.save()
    for rank, photo in enumerate(photos, 1):
        Candidate.objects.create(
            search=search,
            rank=rank,
            score=7.654 / rank,
            original_rank=rank,
            false_match_rate=0.002 if rank <= n_leads else 0.3,
            is_measured=True,
            is_lead=rank <= n_leads,
            person_number=photo.person.number,
            person=photo.person,
            photo=photo,
            photo_sha256=photo.sha256,
        )
    search.refresh_from_db()
    return search
