from rest_framework import serializers

from frweb.jobs.serializers import JobSerializer
from frweb.recoveries.models import Output, Recovery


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
    job = JobSerializer()
    files = OutputSerializer(source="outputs", many=True)

    class Meta:
        model = Recovery
        fields = ("id", "case", "face", "created_at", "requested_by", "page", "job", "summary", "files")
