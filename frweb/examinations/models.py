import hashlib
import json
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models
from django.db.models.deletion import Collector
from django.urls import reverse

from frweb.audit.hashing import timestamp
from frweb.cases.models import Blinding, Case
from frweb.cases.retention import lock_holds
from frweb.core.models import Record
from frweb.evidence.models import Face
from frweb.examinations.worksheet import QUESTION, RESTS_ON, Component, Conclusion, Finding, blank_worksheet
from frweb.galleries.models import Person
from frweb.searches.models import Candidate, Comparison


class Row(NamedTuple):
    """One component of a worksheet. `verdict` is the finding in words."""

    component: str
    label: str
    finding: str
    verdict: str
    note: str
    markers: list[int]


class Opinion(Record):
    """What one person finds on comparing two photos. Once it is signed it never changes."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    worksheet = models.JSONField(default=blank_worksheet)
    markers = models.JSONField(default=list)
    conclusion = models.CharField(max_length=20, choices=Conclusion, blank=True)
    reasoning = models.TextField(max_length=10_000, blank=True, help_text="Why the findings lead there.")
    version = models.PositiveIntegerField(default=1, help_text="Rises with each save.")
    signed_at = models.DateTimeField(null=True)
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of all that was signed.")
    ended_at = models.DateTimeField(null=True, help_text="When it was given up, unsigned.")
    ended_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    end_reason = models.CharField(max_length=500, blank=True)

    class Meta:
        abstract = True

    @property
    def is_signed(self) -> bool:
        return self.signed_at is not None

    @property
    def is_open(self) -> bool:
        return self.signed_at is None and self.ended_at is None

    @property
    def rows(self) -> list[Row]:
        verdicts = dict(Finding.choices)
        return [
            Row(
                component,
                label,
                finding := self.worksheet[component]["finding"],
                verdicts.get(finding, ""),
                self.worksheet[component]["note"],
                [marker["number"] for marker in self.markers if marker["component"] == component],
            )
            for component, label in Component.choices
        ]

    @property
    def subject(self) -> dict[str, Any]:
        """What the opinion is about, for its signature."""
        raise NotImplementedError

    @property
    def statement(self) -> bytes:
        """All that a signature covers. Stored hashes depend on every byte of this."""
        signed = self.subject | {
            "id": self.id,
            "author": self.author_id,
            "signed_at": self.signed_at and timestamp(self.signed_at),
            "worksheet": self.worksheet,
            "markers": self.markers,
            "conclusion": self.conclusion,
            "reasoning": self.reasoning,
        }
        return json.dumps(signed, sort_keys=True, default=str).encode()

    @property
    def content_sha256(self) -> str:
        return hashlib.sha256(self.statement).hexdigest()

    @property
    def is_intact(self) -> bool:
        """False if a signed opinion was changed in the database."""
        return not self.is_signed or self.sha256 == self.content_sha256


class VerificationStatus(models.TextChoices):
    """What second opinions say of an examination. Only VERIFIED is a verification."""

    VERIFIED = "verified", "Verified blind"
    DISPUTED = "disputed", "Verifier disagrees"
    REVIEWED = "reviewed", "Reviewed, not blind"
    AWAITED = "awaited", "Awaiting verification"
    UNVERIFIED = "unverified", "Not verified"


class State(models.TextChoices):
    DRAFT = "draft"
    SIGNED = "signed"
    SUPERSEDED = "superseded"
    ABANDONED = "abandoned"


class Examination(Opinion):
    case = models.ForeignKey(Case, models.PROTECT, related_name="examinations")
    number = models.PositiveIntegerField(help_text="From 1, within the case.")
    questioned = models.ForeignKey(Face, models.PROTECT, related_name="+")
    reference = models.ForeignKey(Face, models.PROTECT, related_name="+")
    candidate = models.ForeignKey(Candidate, models.PROTECT, null=True, related_name="examinations")
    comparison = models.ForeignKey(Comparison, models.PROTECT, null=True, related_name="examinations")
    question = models.TextField(max_length=2000, default=QUESTION, help_text="What was asked.")
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, related_name="successors")
    reason = models.TextField(max_length=2000, blank=True, help_text="Why it supersedes the earlier one.")

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(fields=["case", "number"], name="one_examination_per_number"),
            models.UniqueConstraint(
                fields=["supersedes"], condition=models.Q(ended_at=None), name="one_successor"
            ),
        )

    def __str__(self) -> str:
        return f"Examination {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("examination", args=[self.id])

    @property
    def faces(self) -> dict[str, Face]:
        return {"questioned": self.questioned, "reference": self.reference}

    @property
    def origin(self) -> Candidate | Comparison | None:
        """What brought one of its photos from a gallery."""
        return self.candidate or self.comparison

    @property
    def subject(self) -> dict[str, Any]:
        cited = {
            side: {
                "original_sha256": face.exhibit.original.sha256,
                "pixels_sha256": face.exhibit.working_file.sha256,
                "face": face.id,
            }
            for side, face in self.faces.items()
        }
        return cited | {"question": self.question, "supersedes": self.supersedes_id, "reason": self.reason}

    @property
    def successor(self) -> "Examination | None":
        """It may be a draft. This one is superseded only once that is signed."""
        return next((each for each in self.successors.all() if not each.ended_at), None)

    @property
    def state(self) -> State:
        if not self.is_signed:
            return State.DRAFT if self.is_open else State.ABANDONED
        return State.SUPERSEDED if self.successor and self.successor.is_signed else State.SIGNED

    @property
    def second_opinions(self) -> list["Verification"]:
        """The signed ones. Until then a verifier's work is for nobody else to read."""
        return [each for each in self.verifications.all() if each.is_signed]

    @property
    def verification_status(self) -> VerificationStatus:
        """One disagreement outweighs any number of agreements."""
        given = self.second_opinions
        if any(each.conclusion != self.conclusion for each in given):
            return VerificationStatus.DISPUTED
        if given:
            return (
                VerificationStatus.VERIFIED
                if any(each.is_blind for each in given)
                else VerificationStatus.REVIEWED
            )
        return (
            VerificationStatus.AWAITED
            if any(each.is_open for each in self.verifications.all())
            else VerificationStatus.UNVERIFIED
        )

    @property
    def cites_withdrawn(self) -> bool:
        return any(face.exhibit.is_withdrawn for face in self.faces.values())


def cascade_unless_held(
    collector: Collector, field: models.Field, namings: models.QuerySet, using: str
) -> None:
    """A legal hold keeps the name."""
    lock_holds()
    held = list(namings.exclude(examination__case__held_at=None).values_list("examination__case", flat=True))
    models.SET_NULL(collector, field, namings.filter(examination__case__in=held), using)
    models.CASCADE(collector, field, namings.exclude(examination__case__in=held), using)


class Naming(Record):
    """What the gallery called an examination's person at signing. Removing the person deletes it."""

    examination = models.OneToOneField(Examination, models.PROTECT, related_name="+")
    person = models.ForeignKey(Person, cascade_unless_held, null=True, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    reference = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"The name in {self.examination}"

    @property
    def has_changed(self) -> bool:
        now = self.person or self
        return (self.name, self.reference) != (now.name, now.reference)


class Progress(models.TextChoices):
    OPEN = "open"
    SIGNED = "signed"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"


class Agreement(models.TextChoices):
    AGREES = "agrees"
    DIFFERS = "differs", "Differs in strength"
    DISAGREES = "disagrees"


class Verification(Opinion):
    """A second opinion. Its id is all that its author is given, and leads to nothing else."""

    examination = models.ForeignKey(Examination, models.PROTECT, related_name="verifications")
    assigned_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    blinding = models.OneToOneField(Blinding, models.SET_NULL, null=True, related_name="+")
    exposure = models.JSONField(default=list, help_text="Why it is not blind, in sentences. Empty if it is.")

    class Meta:
        ordering = ("created_at",)

    def __str__(self) -> str:
        return f"Verification {self.code}"

    def get_absolute_url(self) -> str:
        """The verifier's own page."""
        return reverse("verification", args=[self.id])

    @property
    def code(self) -> str:
        return self.id.hex[:6].upper()

    @property
    def subject(self) -> dict[str, Any]:
        return {"examination_sha256": self.examination.sha256, "exposure": self.exposure}

    @property
    def is_blind(self) -> bool:
        return not self.exposure

    @property
    def is_paused(self) -> bool:
        """Its verifier may then neither work nor see the photos."""
        examination = self.examination
        unfit = (not face.exhibit.is_workable for face in examination.faces.values())
        return examination.case.is_closed or any(unfit)

    @property
    def manner(self) -> str:
        return "Blind" if self.is_blind else VerificationStatus.REVIEWED.label

    @property
    def state(self) -> Progress:
        if self.ended_at:
            return Progress.DECLINED if self.ended_by_id == self.author_id else Progress.WITHDRAWN
        return Progress.SIGNED if self.is_signed else Progress.OPEN

    @property
    def agreement(self) -> Agreement | None:
        if not self.is_signed:
            return None
        first, second = self.examination.conclusion, self.conclusion
        if first == second:
            return Agreement.AGREES
        same_way = first in RESTS_ON and RESTS_ON[first] == RESTS_ON.get(second)
        return Agreement.DIFFERS if same_way else Agreement.DISAGREES
