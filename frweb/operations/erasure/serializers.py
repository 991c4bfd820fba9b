from rest_framework import serializers

from frweb.cases.models import Case
from frweb.core.fields import Strict
from frweb.operations.erasure.plans import Reason


class ErasedLineSerializer(serializers.Serializer):
    count = serializers.IntegerField(source="n")
    what = serializers.CharField()


class ErasurePlanSerializer(serializers.Serializer):
    goes = ErasedLineSerializer(many=True)
    size = serializers.IntegerField(help_text="Bytes of the stored files that go.")
    stays = serializers.ListField(child=serializers.CharField(), help_text="What is not erased, and why.")
    obstacle = serializers.CharField(help_text="Why it cannot be done now. Empty if it can.")


class ErasureReasonSerializer(Strict):
    reason = serializers.ChoiceField(Reason.choices)

    def validate_reason(self, reason: str) -> Reason:
        return Reason(reason)


class CaseErasureSerializer(ErasureReasonSerializer):
    reference = serializers.CharField(max_length=200, help_text="The case's reference, as a confirmation.")


class ErasureExtentSerializer(serializers.Serializer):
    with_others = serializers.BooleanField(
        default=False, help_text="Also erase videos, and pictures with several faces, with all their faces."
    )


class FaceErasureSerializer(CaseErasureSerializer, ErasureExtentSerializer):
    pass


class EnrolledErasureSerializer(ErasureReasonSerializer):
    number = serializers.IntegerField(help_text="The person's number in the gallery, as a confirmation.")


class OwnerlessErasureSerializer(ErasureReasonSerializer):
    code = serializers.CharField(max_length=20, help_text="The case's code, as a confirmation.")


class ExtensionSerializer(Strict):
    retain_until = serializers.DateField()


class OverdueCaseSerializer(serializers.ModelSerializer):
    """Nothing that was typed into the case: an administrator is no member of it."""

    code = serializers.CharField()
    owners = serializers.SerializerMethodField(help_text="The usernames of the active ones.")
    is_held = serializers.BooleanField()

    class Meta:
        model = Case
        fields = ("id", "code", "created_at", "status", "retain_until", "is_held", "owners")

    def get_owners(self, case: Case) -> list[str]:
        return [str(each.user) for each in case.owners]  # type: ignore[attr-defined]
