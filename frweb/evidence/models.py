from django.conf import settings
from django.db import models

from frweb.cases.models import Case
from frweb.core.models import Record
from frweb.core.photos import Box, square_within
from frweb.files.models import StoredFile
from frweb.jobs.models import JobOwner

FIND_FACES = "find_faces"


class ExhibitKind(models.TextChoices):
    PHOTO = "photo"
    SCAN = "scan"


class Exhibit(JobOwner):
    """A photo or a 3D scan as it was received. Its job finds the faces, and renders a scan's preview."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="exhibits")
    name = models.CharField(max_length=255, help_text="The file's name, as given.")
    kind = models.CharField(max_length=20, choices=ExhibitKind)
    original = models.OneToOneField(StoredFile, models.PROTECT, related_name="+")
    preview = models.OneToOneField(StoredFile, models.PROTECT, null=True, related_name="+")
    width = models.PositiveIntegerField(
        null=True, help_text="Pixels of the upright photo, or a scan's render."
    )
    height = models.PositiveIntegerField(null=True)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        ordering = ("-created_at",)

    def __str__(self) -> str:
        return self.name

    @property
    def is_scan(self) -> bool:
        return self.kind == ExhibitKind.SCAN

    @property
    def pixel_size(self) -> tuple[int, int]:
        """Width and height, which are known for any exhibit that has faces."""
        return self.width or 0, self.height or 0

    @property
    def label_size(self) -> int:
        """A height, in this photo's pixels, at which text on it is legible once it is fitted to a card."""
        width, height = self.pixel_size
        return max(width // 30, height // 20, 1)


class Face(Record):
    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="faces")
    number = models.PositiveIntegerField(help_text="From 1, with the most central large face first.")
    x = models.FloatField(help_text="Centre of the face's box, in pixels of the upright image.")
    y = models.FloatField()
    size = models.FloatField(help_text="Side of the square box, in pixels.")
    roll = models.FloatField(help_text="Degrees, anticlockwise.")
    score = models.FloatField(help_text="The detector's confidence.")
    # The preview of a large photo is too coarse to show a small face.
    crop = models.OneToOneField(StoredFile, models.PROTECT, related_name="+")
    crop_box = models.JSONField(help_text="Left, top, width and height of the crop.")

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=["exhibit", "number"], name="one_face_per_number"),)

    def __str__(self) -> str:
        return f"Face {self.number}"

    @property
    def box(self) -> Box:
        return square_within(self.x, self.y, self.size, *self.exhibit.pixel_size)

    @property
    def label_baseline(self) -> int:
        """Just above the box, so that its number hides no face, unless that is off the photo."""
        size = self.exhibit.label_size
        return max(self.box.top - size // 4, size)
