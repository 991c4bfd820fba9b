from django.conf import settings
from django.db import models
from django.urls import reverse

from frweb.cases.models import Case
from frweb.core.models import Record
from frweb.evidence.models import Face
from frweb.files.models import StoredFile
from frweb.jobs.models import JobOwner

RECOVER = "recover"

# The engine's stages, in order and in an examiner's words. The web process does not load the engine's own.
STAGES = {
    "annotate": "Placing landmarks",
    "fit": "Fitting pose and shape",
    "observe": "Reading the photo's surface",
    "solve": "Recovering hidden areas",
    "texture": "Building the texture",
}


class Recovery(JobOwner):
    """One run of the engine. Its result is never changed: another run is another row."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="recoveries")
    face = models.ForeignKey(Face, models.PROTECT, related_name="recoveries")
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    summary = models.JSONField(null=True, blank=True, help_text="result.json without its recipe, once done.")

    class Meta:
        ordering = ("-created_at",)
        verbose_name_plural = "recoveries"

    def __str__(self) -> str:
        return f"Recovery {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("recovery", args=[self.id])

    def address_of(self, name: str) -> str:
        return reverse("api-recovery-file", args=[self.id, name])

    @property
    def stages_done(self) -> int:
        return list(STAGES).index(self.job.stage) if self.job.stage in STAGES else 0

    @property
    def stage_label(self) -> str:
        return STAGES.get(self.job.stage, "Waiting for the worker")


class Output(Record):
    recovery = models.ForeignKey(Recovery, models.CASCADE, related_name="outputs")
    name = models.CharField(max_length=100)
    file = models.OneToOneField(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(fields=["recovery", "name"], name="one_output_per_name"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("api-recovery-file", args=[self.recovery_id, self.name])
