"""Parts from which the API's requests are described."""

from typing import Any

from rest_framework import serializers

_MOST_NAMED = 20


class Strict(serializers.Serializer):
    """Refuses unknown keys, at any depth: a misspelt one must not quietly give the default."""

    def to_internal_value(self, data: object) -> dict[str, Any]:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            choices = ", ".join(self.fields)
            named = sorted(unknown)[:_MOST_NAMED]
            raise serializers.ValidationError({key: [f"Unknown. The keys are {choices}."] for key in named})
        return super().to_internal_value(data)


class CappedList(serializers.ListField):
    """Refuses a list that is too long before it reads the items, where DRF's does so afterwards."""

    def to_internal_value(self, data: Any) -> list[Any]:  # noqa: ANN401
        if isinstance(data, list) and self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)
