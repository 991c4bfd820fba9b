"""The error rates that an administrator measures and chooses among. They belong to no case."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, QuerySet

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.services import record
from frweb.core.errors import RefusedError
from frweb.core.locks import lock_name
from frweb.galleries.matcher import site_matcher
from frweb.galleries.models import Gallery
from frweb.galleries.selectors import galleries
from frweb.galleries.state import is_enrolling
from frweb.jobs import services as jobs
from frweb.searches import wording
from frweb.searches.models import CALIBRATE, SiteCalibration
from recovery_engine.api.matching import (
    FEWEST_COMPARISONS,
    Calibration,
    Condition,
    Curve,
    Matcher,
    ProbeQuality,
    calibration_for,
)

# With fewer, there are not enough pairs even if each is clear and of another person.
FEWEST_PHOTOS = math.ceil(0.5 + math.sqrt(0.25 + 2 * FEWEST_COMPARISONS))
MOST_PHOTOS = 5000  # every pair's score is held in memory


@dataclass(frozen=True)
class Rates:
    """The calibration by which a score is judged."""

    measured: Calibration
    row: SiteCalibration | None

    def recipe(self, quality: ProbeQuality | None, own_curve: Curve | None = None) -> dict[str, Any]:
        """`own_curve` is what a large gallery has measured on itself, and takes the calibration's place."""
        condition = quality and quality.condition
        curves, curve = as_json(self.measured), self.measured.curves.get(condition) if condition else None
        name, source = str(self.row or wording.BUILT_IN), wording.BUILT_IN_SOURCE
        if curve and own_curve:
            curves, curve, name, source = asdict(own_curve), own_curve, wording.OWN, wording.OWN_SOURCE
        elif self.row:
            source = f"{source}, raised where they were higher in these: {self.row.description}"
        return {
            "id": str(self.row.id) if self.row else None,
            "name": name,
            "source": source,
            "among": wording.AMONG_GALLERY if curve and own_curve else wording.AMONG_LOOK_ALIKES,
            "sha256": hashlib.sha256(json.dumps(curves, sort_keys=True).encode()).hexdigest(),
            "condition": condition,
            "n_probes": curve and curve.n_probes,
            "n_comparisons": curve and curve.n_comparisons,
            "least_measured_rate": curve and curve.rates[-1],
        } | (
            {"tracks": asdict(self.measured.tracks)}
            if curve and quality and quality.frames and self.measured.tracks
            else {}
        )


def rates_for(matcher: Matcher) -> Rates:
    """A site chose its own rates because the built-in ones did not suit it, so those never stand alone."""
    built_in = calibration_for(matcher)
    if built_in.curves and (row := SiteCalibration.objects.filter(in_use=True).first()):
        _check_holds(row, matcher)
        return Rates(built_in.tightened_by(measured_by(row)), row)
    return Rates(built_in, None)


def measured_by(row: SiteCalibration) -> Calibration:
    return Calibration(row.score_key, {Condition(name): Curve(**curve) for name, curve in row.curves.items()})


def as_json(measured: Calibration) -> dict[str, Any]:
    return {condition.value: asdict(curve) for condition, curve in measured.curves.items()}


def calibrations(user: User) -> QuerySet[SiteCalibration]:
    require_administrator(user)
    return SiteCalibration.objects.select_related("job", "requested_by", "gallery")


@transaction.atomic
def start(user: User, gallery: Gallery, description: str) -> SiteCalibration:
    """Queue a measurement of a gallery that the caller has fetched for this user."""
    require_administrator(user)
    check_measurable(gallery)
    lock_name("calibrations")
    number = 1 + SiteCalibration.objects.aggregate(last=Max("number", default=0))["last"]
    row = SiteCalibration(number=number, gallery=gallery, description=description, requested_by=user)
    row.job = jobs.enqueue(CALIBRATE, user.id, is_bulk=True, calibration=str(row.id))
    row.save()
    record(user, "gallery.calibrated", gallery.id, row.id, f"Used the gallery's photos for {row}")
    record(user, "calibration.started", None, row.id, f"Started {row}: {description}", gallery=gallery.id)
    return row


@transaction.atomic
def cancel(user: User, row: SiteCalibration) -> None:
    require_administrator(user)
    jobs.cancel_for(user, row)
    record(user, "calibration.cancelled", None, row.id, f"Cancelled {row}")


@transaction.atomic
def retry(user: User, row: SiteCalibration) -> None:
    require_administrator(user)
    if not galleries(user).filter(pk=row.gallery_id).exists():
        raise PermissionDenied("That needs access to the gallery. One of its managers can give it.")
    jobs.retry(row)
    record(user, "gallery.calibrated", row.gallery_id, row.id, f"Used the gallery's photos for {row}")
    record(user, "calibration.retried", None, row.id, f"Tried {row} again")


@transaction.atomic
def put_in_use(user: User, row: SiteCalibration | None) -> None:
    """Choose the rates of later searches. None is the built-in ones."""
    require_administrator(user)
    if row and not row.curves:
        raise RefusedError(f"{row} has measured nothing.")
    lock_name("calibrations")
    SiteCalibration.objects.update(in_use=False)
    if row:
        _check_holds(row, site_matcher())
        SiteCalibration.objects.filter(pk=row.pk).update(in_use=True)
    text = f"Put {row or 'the built-in calibration'} in use"
    record(user, "calibration.chosen", None, row.id if row else None, text)


def check_measurable(gallery: Gallery) -> None:
    if is_enrolling(gallery):
        raise RefusedError(f"An enrolment in {gallery} is unfinished. Let it finish, or cancel it.")
    if not FEWEST_PHOTOS <= gallery.n_photos <= MOST_PHOTOS:
        raise RefusedError(
            f"Calibration takes from {FEWEST_PHOTOS} to {MOST_PHOTOS:,} photos, "
            f"and {gallery} has {gallery.n_photos:,}."
        )


def _check_holds(row: SiteCalibration, matcher: Matcher) -> None:
    if row.score_key != matcher.score_key:
        raise RefusedError(
            f"{row} was measured for another matcher than this site now has. "
            "An administrator must calibrate again, or go back to the built-in calibration."
        )
