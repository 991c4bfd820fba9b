import re

from rest_framework import serializers

from frweb.core.fields import Strict
from frweb.sharing.models import Link, State
from frweb.sharing.services import DEFAULT_DAYS, MOST_DAYS

# It goes into a header, so it holds nothing but an origin. Plain HTTP is for trials on one computer.
_ORIGIN = re.compile(r"(https://[a-z0-9-]+(\.[a-z0-9-]+)*|http://(localhost|127\.0\.0\.1))(:[0-9]{1,5})?")


class NewShareLinkSerializer(Strict):
    recipient = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="Whom it is for. Only members see this."
    )
    days = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_DAYS,
        help_text=f"Until it expires; {DEFAULT_DAYS} by default.",
    )
    password = serializers.CharField(
        required=False,
        allow_blank=True,
        min_length=8,
        max_length=200,
        error_messages={"min_length": "A password needs at least {min_length} characters."},
    )
    allows_download = serializers.BooleanField(required=False)
    embedding_site = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=270,
        help_text="The one site that may show it in a frame.",
    )

    def validate_embedding_site(self, given: str) -> str:
        origin = given.lower().removesuffix("/")
        if given and not _ORIGIN.fullmatch(origin):
            raise serializers.ValidationError(
                "Give the embedding site with no path, as in https://example.org."
            )
        return origin


class ShareLinkSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField()
    state = serializers.ChoiceField(State.choices)
    why_suspended = serializers.CharField()
    has_password = serializers.BooleanField()

    class Meta:
        model = Link
        fields: tuple[str, ...] = (
            *("id", "recovery", "number", "recipient", "state", "why_suspended", "has_password"),
            *("allows_download", "embedding_site", "expires_at", "revoked_at", "visits", "last_visit_at"),
            *("created_at", "created_by"),
        )


class MadeShareLinkSerializer(ShareLinkSerializer):
    url = serializers.CharField(help_text="Given this once, since only its hash is kept.")
    is_local = serializers.BooleanField(help_text="It works only on the computer that runs frweb.")

    class Meta(ShareLinkSerializer.Meta):
        fields = (*ShareLinkSerializer.Meta.fields, "url", "is_local")


class AdmissionSerializer(serializers.Serializer):
    token = serializers.CharField(allow_blank=True, max_length=200, help_text="What follows # in the link.")
    password = serializers.CharField(required=False, allow_blank=True, max_length=200)


class SharedFaceSerializer(serializers.Serializer):
    bearer = serializers.CharField(help_text="Send it as `Authorization: Bearer ...` for five minutes.")
    expires_at = serializers.DateTimeField()
    allows_download = serializers.BooleanField()
    observed_percent = serializers.IntegerField()
    is_mostly_average = serializers.BooleanField()
    is_doubtful = serializers.BooleanField(help_text="The fit to the photo is.")
