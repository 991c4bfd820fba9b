from rest_framework import serializers

PICTURE = "A labelled PNG, as a data: address."


class ReposedBoxSerializer(serializers.Serializer):
    left = serializers.FloatField()
    top = serializers.FloatField()
    width = serializers.FloatField()
    height = serializers.FloatField()


class ReposedSharesSerializer(serializers.Serializer):
    observed = serializers.FloatField()
    mirrored = serializers.FloatField()
    inferred = serializers.FloatField()


class ReposedSerializer(serializers.Serializer):
    picture = serializers.CharField(help_text=PICTURE)
    tinted = serializers.CharField(help_text="The same, tinted where it is mirrored or inferred.")
    box = ReposedBoxSerializer(help_text="Where it lies: pixels from the questioned photo's top-left corner.")
    yaw = serializers.FloatField()
    pitch = serializers.FloatField()
    roll = serializers.FloatField()
    eye_distance_px = serializers.FloatField()
    blur_px = serializers.FloatField(help_text="The Gaussian's standard deviation.")
    shares = ReposedSharesSerializer(help_text="Of the face as drawn.")
    cautions = serializers.ListField(child=serializers.CharField())


class ReposingSerializer(serializers.Serializer):
    recovery = serializers.UUIDField(help_text="Of the reference.")
    reposed = ReposedSerializer(allow_null=True, help_text="Null until that recovery is done.")


class ComponentShareSerializer(serializers.Serializer):
    name = serializers.CharField()
    difference = serializers.FloatField(allow_null=True, help_text="Of all that differs. Null if not seen.")
    area = serializers.FloatField(allow_null=True, help_text="Of all that was compared.")


class ExplanationSerializer(serializers.Serializer):
    grid = serializers.CharField(help_text=PICTURE)
    difference = serializers.CharField(help_text=PICTURE)
    components = ComponentShareSerializer(many=True)
    compared_fraction = serializers.FloatField(help_text="The share of the face that both photos show.")
    pose_degrees = serializers.FloatField(help_text="Between the two directions of view.")
    expression_mm = serializers.FloatField(help_text="The mean move from one expression to the other.")
    expression_share = serializers.FloatField(help_text="Of the warp, from 0 to 1.")
    why_no_geodesic = serializers.CharField(help_text="Empty if this user may see the geodesic.")


class GeodesicSerializer(serializers.Serializer):
    frames = serializers.ListField(
        child=serializers.CharField(help_text=PICTURE), help_text="From the questioned face to the reference."
    )
