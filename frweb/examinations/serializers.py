from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from frweb.annotations.fields import VisibleRow
from frweb.core.fields import CappedList, Strict
from frweb.evidence.selectors import faces_on_record
from frweb.examinations import selectors
from frweb.examinations.models import (
    Agreement,
    Examination,
    Progress,
    State,
    Verification,
    VerificationStatus,
)
from frweb.examinations.worksheet import MAX_MARKERS, Component, Conclusion, Finding
from frweb.searches.selectors import candidates

OPINION = ("worksheet", "markers", "conclusion", "reasoning")
SIGNATURE = ("signed_at", "sha256", "is_intact")
ENDING = ("ended_at", "ended_by", "end_reason")


def _text(max_length: int, **options: Any) -> serializers.CharField:  # noqa: ANN401
    """Kept as it is typed: a save in the middle of a sentence must not take away its last space."""
    return serializers.CharField(max_length=max_length, allow_blank=True, trim_whitespace=False, **options)


class PixelSerializer(Strict):
    x = serializers.FloatField(help_text="In pixels of the upright photo. 0 is the centre of the first.")
    y = serializers.FloatField()


class MarkerSerializer(Strict):
    number = serializers.IntegerField(min_value=1, max_value=9999)
    component = serializers.ChoiceField(Component.choices, allow_blank=True)
    questioned = PixelSerializer()
    reference = PixelSerializer()


class ComponentSerializer(Strict):
    finding = serializers.ChoiceField(Finding.choices, allow_blank=True, required=False)
    note = _text(4000, required=False)


class WorksheetSerializer(Strict):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {component: ComponentSerializer(required=False) for component in Component.values}


class VersionSerializer(Strict):
    version = serializers.IntegerField(help_text="As you last read it. Any other is refused with 409.")


class OpinionChangeSerializer(VersionSerializer):
    worksheet = WorksheetSerializer(required=False, help_text="Only the components that change.")
    markers = CappedList(child=MarkerSerializer(), max_length=MAX_MARKERS, required=False)
    conclusion = serializers.ChoiceField(Conclusion.choices, allow_blank=True, required=False)
    reasoning = _text(10_000, required=False)


class ExaminationChangeSerializer(OpinionChangeSerializer):
    question = _text(2000, required=False)


class DeclarationSerializer(VersionSerializer):
    prior_knowledge = serializers.CharField(
        max_length=500,
        required=False,
        allow_blank=True,
        help_text="What you knew of the score, rank, name or first opinion. Any makes it “not blind”.",
    )


class StartSerializer(Strict):
    questioned = VisibleRow(faces_on_record, help_text="A face's id.")
    reference = VisibleRow(faces_on_record, help_text="A face's id.")
    question = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    candidate = VisibleRow(candidates, required=False, allow_null=True)
    supersedes = VisibleRow(selectors.examinations, required=False, allow_null=True)
    reason = serializers.CharField(max_length=2000, required=False, help_text="Needed with `supersedes`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "reason" in attrs and not attrs.get("supersedes"):
            raise serializers.ValidationError("A reason goes with `supersedes`, which is missing.")
        return attrs


class EndingSerializer(Strict):
    reason = serializers.CharField(max_length=500)


class VerifierSerializer(serializers.Serializer):
    verifier = serializers.CharField(max_length=150, help_text="A username. They need not be a member.")


class VerifierChoiceSerializer(Strict, VerifierSerializer):
    accept_not_blind = serializers.BooleanField(
        required=False, help_text="Without it, someone who would not be blind is refused with 409."
    )


class ExposureSerializer(serializers.Serializer):
    is_blind = serializers.BooleanField()
    exposure = serializers.ListField(child=serializers.CharField(), help_text="Why not.")


class OpinionSerializer(serializers.Serializer):
    worksheet = WorksheetSerializer()
    markers = MarkerSerializer(many=True)
    conclusion = serializers.ChoiceField(Conclusion.choices, allow_blank=True)
    reasoning = serializers.CharField()


class VerificationSerializer(serializers.ModelSerializer):
    """As the members of the case see it."""

    verifier = serializers.CharField(source="author")
    assigned_by = serializers.CharField()
    ended_by = serializers.CharField(allow_null=True)
    state = serializers.ChoiceField(Progress.choices)
    is_blind = serializers.BooleanField()
    exposure = serializers.ListField(child=serializers.CharField(), help_text="Why it is not blind.")
    agreement = serializers.ChoiceField(Agreement.choices, allow_null=True)
    opinion = serializers.SerializerMethodField(help_text="Null until it is signed.")

    class Meta:
        model = Verification
        fields = (
            *("id", "verifier", "assigned_by", "created_at", "state", "is_blind", "exposure"),
            *("agreement", "opinion", *SIGNATURE, *ENDING),
        )

    @extend_schema_field(OpinionSerializer(allow_null=True))
    def get_opinion(self, verification: Verification) -> dict[str, Any] | None:
        return OpinionSerializer(verification).data if verification.is_signed else None


class ExaminationSerializer(OpinionSerializer, serializers.ModelSerializer):
    examiner = serializers.CharField(source="author")
    ended_by = serializers.CharField(allow_null=True)
    state = serializers.ChoiceField(State.choices)
    standing = serializers.ChoiceField(VerificationStatus.choices, source="verification_status")
    version = serializers.IntegerField()
    successor = serializers.UUIDField(source="successor.id", allow_null=True, help_text="It may be a draft.")
    verifications = VerificationSerializer(many=True)
    page = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = Examination
        fields = (
            *(
                "id",
                "case",
                "number",
                "created_at",
                "examiner",
                "questioned",
                "reference",
                "candidate",
                "comparison",
            ),
            *("question", *OPINION, "version", "state", *SIGNATURE, *ENDING, "cites_withdrawn"),
            *("supersedes", "reason", "successor", "standing", "verifications", "page"),
        )


class FirstOpinionSerializer(serializers.Serializer):
    conclusion = serializers.ChoiceField(Conclusion.choices, source="examination.conclusion")
    agreement = serializers.ChoiceField(Agreement.choices)
    is_blind = serializers.BooleanField()


class OwnVerificationSerializer(OpinionSerializer, serializers.ModelSerializer):
    """As its verifier sees it. No field may lead to the case."""

    assigned_by = serializers.CharField()
    state = serializers.ChoiceField(Progress.choices)
    version = serializers.IntegerField()
    first_opinion = serializers.SerializerMethodField(help_text="Null while you still owe an opinion.")
    page = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = Verification
        fields = (
            *("id", "code", "assigned_by", "created_at", *OPINION, "version", "state"),
            *("signed_at", "sha256", "first_opinion", "page"),
        )

    @extend_schema_field(FirstOpinionSerializer(allow_null=True))
    def get_first_opinion(self, verification: Verification) -> dict[str, Any] | None:
        is_told = verification.is_signed and not self.context["is_blind"]
        return FirstOpinionSerializer(verification).data if is_told else None
