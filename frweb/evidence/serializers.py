from rest_framework import serializers

from frweb.evidence.models import Exhibit, Face
from frweb.jobs.serializers import JobSerializer


class FaceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Face
        fields = ("id", "number", "x", "y", "size", "roll", "score")


class ExhibitSerializer(serializers.ModelSerializer):
    # The engine, not DRF, says what is wrong with an empty file.
    file = serializers.FileField(write_only=True, allow_empty_file=True)
    sha256 = serializers.CharField(source="original.sha256", read_only=True)
    size = serializers.IntegerField(source="original.size", read_only=True, help_text="Bytes.")
    uploaded_by = serializers.CharField(read_only=True)
    job = JobSerializer(read_only=True, help_text="The search for faces.")
    faces = FaceSerializer(many=True, read_only=True)

    class Meta:
        model = Exhibit
        read_only_fields = ("id", "case", "kind", "name", "width", "height", "created_at")
        fields = (*read_only_fields, "file", "sha256", "size", "uploaded_by", "job", "faces")
