from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User
from frweb.core.wording import SWITCHES
from frweb.evidence.selectors import faces
from frweb.jobs.serializers import JobSerializer
from frweb.recoveries.models import Output, Recovery, Sidecar
from frweb.recoveries.selectors import sidecars
from recovery_engine.settings import POSE_LIMITS, Settings, Solver

MAX_STROKES, MAX_STROKE_POINTS = 200, 5000
DEFAULTS = Settings()


class Strict(serializers.Serializer):
    """Refuses unknown keys: a misspelt setting must not quietly give a default recovery."""

    def to_internal_value(self, data: object) -> dict[str, Any]:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            choices = ", ".join(self.fields)
            raise serializers.ValidationError({key: [f"Unknown. The keys are {choices}."] for key in unknown})
        return super().to_internal_value(data)


class VisibleRow(serializers.PrimaryKeyRelatedField):
    """The id of a row that the user may see. Any other row does not exist."""

    default_error_messages = {"does_not_exist": "Your cases hold nothing with this id."}  # noqa: RUF012

    def __init__(self, selector: Callable[[User], QuerySet], **options: Any) -> None:  # noqa: ANN401
        self.selector = selector
        super().__init__(pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet:
        return self.selector(user_of(self.context["request"]))


class SettingsSerializer(Strict):
    def get_fields(self) -> dict[str, serializers.Field]:
        solver = serializers.ChoiceField([each.value for each in Solver], default=DEFAULTS.solver.value)
        return {"solver": solver} | {
            name: serializers.BooleanField(default=getattr(DEFAULTS, name), help_text=words.meaning)
            for name, words in SWITCHES.items()
        }


class PoseSerializer(Strict):
    """Angles that are fixed. Those left out are fitted."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: serializers.FloatField(required=False, help_text=f"Degrees, from -{limit:g} to {limit:g}.")
            for name, limit in POSE_LIMITS.items()
        }


class StrokeSerializer(Strict):
    kind = serializers.ChoiceField(["hidden", "face"], help_text="What the stroke lies on.")
    width = serializers.FloatField(help_text="Pixels of the upright image.")
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2),
        min_length=1,
        max_length=MAX_STROKE_POINTS,
        help_text="(x, y) points. (0, 0) is the centre of the upright image's top-left pixel.",
    )


class InputSerializer(Strict):
    face = VisibleRow(faces)
    mask = VisibleRow(sidecars, required=False, allow_null=True, help_text="A sidecar of this face.")
    landmarks = VisibleRow(sidecars, required=False, allow_null=True, help_text="A sidecar of this face.")
    scribbles = serializers.ListField(child=StrokeSerializer(), required=False, max_length=MAX_STROKES)
    pose = PoseSerializer(required=False)


class NewRecoverySerializer(Strict):
    inputs = InputSerializer(many=True, help_text="The first gives the expression and the restored photo.")
    settings = SettingsSerializer(required=False)
    same_person = serializers.BooleanField(
        required=False, help_text="With several inputs, confirms that they show one person."
    )
    known_kept_apart = serializers.BooleanField(
        required=False,
        help_text="With several inputs, confirms that no known reference is mixed with a questioned image.",
    )


class SidecarSerializer(serializers.ModelSerializer):
    # The engine, not DRF, says what is wrong with an empty file.
    file = serializers.FileField(write_only=True, allow_empty_file=True, max_length=255)
    sha256 = serializers.CharField(source="file.sha256", read_only=True)
    uploaded_by = serializers.CharField(read_only=True)
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        read_only=True,
        help_text="The landmarks as (x, y) image points. Empty for a mask.",
    )

    class Meta:
        model = Sidecar
        read_only_fields = ("id", "face", "name", "created_at")
        fields = (*read_only_fields, "kind", "file", "sha256", "uploaded_by", "points")


class OutputSerializer(serializers.ModelSerializer):
    url = serializers.CharField(source="get_absolute_url")
    sha256 = serializers.CharField(source="file.sha256")
    size = serializers.IntegerField(source="file.size", help_text="Bytes.")

    class Meta:
        model = Output
        fields = ("name", "url", "sha256", "size")


class RecoverySerializer(serializers.ModelSerializer):
    requested_by = serializers.CharField()
    page = serializers.CharField(source="get_absolute_url")
    inputs = InputSerializer(many=True)
    settings = SettingsSerializer()
    model_name = serializers.CharField()
    job = JobSerializer()
    files = OutputSerializer(source="outputs", many=True)

    class Meta:
        model = Recovery
        fields = (
            *("id", "case", "number", "created_at", "requested_by", "page"),
            *("inputs", "settings", "model_name", "model_sha256", "job", "summary", "files"),
        )
