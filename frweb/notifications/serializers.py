from rest_framework import serializers

from frweb.notifications.models import Notification


class NotificationSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(read_only=True)
    case = serializers.UUIDField(source="case_id", read_only=True)
    case_title = serializers.CharField(read_only=True)

    class Meta:
        model = Notification
        read_only_fields = ("id", "created_at", "text", "url")
        fields = (*read_only_fields, "actor", "case", "case_title", "is_read")


class UnreadSerializer(serializers.Serializer):
    count = serializers.IntegerField()
