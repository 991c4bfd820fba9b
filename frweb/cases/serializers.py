from typing import Any

from rest_framework import serializers

from frweb.cases.models import LONGEST_TAG, Case, Membership, Role, Status
from frweb.cases.selectors import ORDERS
from frweb.core.fields import Strict

MAX_TAGS = 20


def _has_no_comma(tag: str) -> None:
    if "," in tag:
        raise serializers.ValidationError("A tag cannot hold a comma.")


class TagsField(serializers.ListField):
    child = serializers.CharField(
        max_length=LONGEST_TAG,
        validators=[_has_no_comma],
        error_messages={"max_length": "A tag may have at most {max_length} characters."},
    )

    def get_attribute(self, instance: Case) -> list[str]:
        return instance.tag_names


class HoldSerializer(serializers.Serializer):
    placed_at = serializers.DateTimeField(source="held_at")
    placed_by = serializers.CharField(source="held_by")
    reason = serializers.CharField(source="hold_reason")

    def get_attribute(self, instance: Case) -> Case | None:
        return instance if instance.is_held else None


class HoldReasonSerializer(Strict):
    reason = serializers.CharField(max_length=500, help_text="Every member of the case can read it.")


class CaseSerializer(serializers.ModelSerializer):
    tags = TagsField(
        required=False,
        max_length=MAX_TAGS,
        error_messages={"max_length": "A case may have at most {max_length} tags."},
    )
    created_by = serializers.CharField(read_only=True)
    legal_hold = HoldSerializer(read_only=True, allow_null=True)
    is_due = serializers.BooleanField(read_only=True, help_text="Past its date, and under no legal hold.")
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Case
        fields: tuple[str, ...] = (
            *("id", "reference", "title", "purpose", "status", "tags", "notes"),
            *("retain_until", "legal_hold", "is_due", "created_at", "created_by", "page"),
        )


class CaseChangeSerializer(CaseSerializer):
    title = serializers.CharField(required=False, max_length=200)
    seen = serializers.DictField(
        required=False,
        help_text="Details as you last read them. A change to one that now differs is refused with 409.",
    )

    class Meta(CaseSerializer.Meta):
        fields = (*CaseSerializer.Meta.fields, "seen")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(f"A case has no “{unknown[0]}”.")
        return attrs


class CaseFilterSerializer(serializers.Serializer):
    q = serializers.CharField(
        required=False,
        max_length=200,
        help_text="Words that must all be in the reference, title, purpose, tags or notes.",
    )
    status = serializers.ChoiceField(Status.choices, required=False)
    tag = serializers.CharField(required=False, max_length=LONGEST_TAG)
    role = serializers.ChoiceField(Role.choices, required=False, help_text="Your own role in the case.")
    retention = serializers.ChoiceField(["due", "held"], required=False)
    order = serializers.ChoiceField(list(ORDERS), required=False)


class RoleSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", max_length=150)
    active = serializers.BooleanField(source="user.is_active", read_only=True)

    class Meta:
        model = Membership
        fields = ("id", "username", "role", "active")
