from rest_framework import serializers

from frweb.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ("state", "stage", "attempt", "error", "finished_at")
        read_only_fields = fields
