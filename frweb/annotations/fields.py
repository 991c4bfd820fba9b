"""Parts of requests, which recoveries take too."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User
from frweb.core.fields import CappedList, Strict

MAX_STROKES, MAX_STROKE_POINTS = 200, 5000


class VisibleRow(serializers.PrimaryKeyRelatedField):
    """The id of a row that the user may see. Any other row does not exist."""

    default_error_messages = {"does_not_exist": "Your cases hold nothing with this id."}  # noqa: RUF012

    def __init__(self, selector: Callable[[User], QuerySet], **options: Any) -> None:  # noqa: ANN401
        self.selector = selector
        super().__init__(pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet:
        return self.selector(user_of(self.context["request"]))


class StrokeSerializer(Strict):
    kind = serializers.ChoiceField(["hidden", "face"], help_text="What the stroke lies on.")
    width = serializers.FloatField(help_text="Pixels of the upright image.")
    points = CappedList(
        child=CappedList(child=serializers.FloatField(), min_length=2, max_length=2),
        min_length=1,
        max_length=MAX_STROKE_POINTS,
        help_text="(x, y) points. (0, 0) is the centre of the upright image's top-left pixel.",
    )
