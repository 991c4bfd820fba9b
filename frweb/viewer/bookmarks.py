"""Pinned notes and saved views, as the workbench and `frweb view` both take and give them."""

from typing import Any

from rest_framework import serializers

from frweb.core.errors import RefusedError
from frweb.core.fields import CappedList, Strict

MOST_KEPT = 100
LONGEST_NOTE, LONGEST_NAME = 1000, 80
_REACH_MM = 200


def _between(least: float, most: float) -> serializers.FloatField:
    return serializers.FloatField(min_value=least, max_value=most)


def _point() -> serializers.ListField:
    words = "x, y and z in millimetres: the person's left, up, and out of the face."
    return CappedList(child=_between(-_REACH_MM, _REACH_MM), min_length=3, max_length=3, help_text=words)


class KeptSerializer(Strict):
    id = serializers.UUIDField(read_only=True)
    author = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)
    can_change = serializers.SerializerMethodField()

    def get_can_change(self, row: Any) -> bool:  # noqa: ANN401
        return "membership" not in self.context or row.may_be_changed_by(self.context["membership"])


class PinnedNoteTextSerializer(Strict):
    text = serializers.CharField(max_length=LONGEST_NOTE)


class PinnedNoteSerializer(KeptSerializer, PinnedNoteTextSerializer):
    number = serializers.IntegerField(read_only=True)
    point = _point()


class ViewerCameraSerializer(Strict):
    yaw = _between(-180, 180)
    pitch = _between(-90, 90)
    roll = _between(-180, 180)
    camera_distance_m = _between(0.2, 101)
    zoom = _between(0.5, 12)
    centre = _point()


class ViewerLookSerializer(Strict):
    surface = serializers.ChoiceField(["textured", "model", "clay", "wireframe"])
    provenance = serializers.BooleanField()
    head = serializers.BooleanField()
    relight = serializers.BooleanField()
    shadows = serializers.BooleanField()
    light_azimuth = _between(-90, 90)
    light_elevation = _between(-90, 90)


class SavedViewSerializer(KeptSerializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    camera = ViewerCameraSerializer()
    look = ViewerLookSerializer()


def check_room(count: int, plural: str) -> None:
    if count >= MOST_KEPT:
        raise RefusedError(f"A result holds up to {MOST_KEPT} {plural}. Delete one first.")


def kept_context(address: str, notes: object, views: object, can_add: bool, audience: str) -> dict[str, Any]:
    """For viewer/bookmarks.html. The two lists are at `address` + "notes/" and "views/"."""
    return {
        "notes": notes,
        "views": views,
        "notes_address": f"{address}notes/",
        "views_address": f"{address}views/",
        "can_add": can_add,
        "audience": audience,
        "longest_note": LONGEST_NOTE,
        "longest_name": LONGEST_NAME,
    }
