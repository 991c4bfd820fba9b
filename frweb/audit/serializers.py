from rest_framework import serializers

from frweb.audit.exports import FORMATS
from frweb.audit.models import Entry


class EntrySerializer(serializers.ModelSerializer):
    details = serializers.DictField(source="facts")
    erased = serializers.BooleanField(source="is_erased")

    class Meta:
        model = Entry
        fields = (
            *("id", "number", "at", "actor_id", "actor_name", "action", "subject_id"),
            *("text", "url", "details", "erased", "sha256"),
        )


class LogFilterSerializer(serializers.Serializer):
    q = serializers.CharField(required=False, max_length=200, help_text="Words that must all be present.")
    action = serializers.CharField(required=False, help_text="Such as `exhibit.added`, or `exhibit`.")
    actor = serializers.UUIDField(required=False, help_text="An `actor_id`.")
    subject = serializers.UUIDField(required=False, help_text="A `subject_id`.")
    since = serializers.DateField(required=False, help_text="The first day, in UTC.")
    until = serializers.DateField(required=False, help_text="The last day, in UTC.")


class LogExportSerializer(LogFilterSerializer):
    type = serializers.ChoiceField(list(FORMATS), default="csv")


class NotedHashSerializer(serializers.Serializer):
    sha256 = serializers.RegexField(
        r"^[0-9a-fA-F]{64}$",
        required=False,
        help_text="A hash from an earlier check or export, which must still be in the log.",
        error_messages={"invalid": "A hash is 64 digits and letters from a to f."},
    )


class VerdictSerializer(serializers.Serializer):
    intact = serializers.BooleanField()
    length = serializers.IntegerField()
    sha256 = serializers.CharField(help_text="Of the last entry, and so of the whole log.")
    faults = serializers.ListField(child=serializers.CharField())


class ErasureSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500)
