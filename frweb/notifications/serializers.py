from rest_framework import serializers

from frweb.notifications.models import Notification


class NotificationSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(source="sender", read_only=True)
    text = serializers.CharField(source="deed", read_only=True, help_text="What the actor did.")
    quote = serializers.CharField(read_only=True, help_text="The start of their comment, if there is one.")
    case = serializers.UUIDField(source="case_id", read_only=True, allow_null=True)
    case_title = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Notification
        read_only_fields = ("id", "created_at", "url")
        fields = (*read_only_fields, "actor", "text", "quote", "case", "case_title", "is_read")


class UnreadSerializer(serializers.Serializer):
    count = serializers.IntegerField()
