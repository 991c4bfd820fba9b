from rest_framework import serializers

from frweb.cases.models import Case, Membership


class CaseSerializer(serializers.ModelSerializer):
    created_by = serializers.CharField(read_only=True)
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Case
        fields = ("id", "title", "created_at", "created_by", "page")


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", max_length=150)

    class Meta:
        model = Membership
        fields = ("id", "username", "role")
