"""Reads a JSON body, and refuses once for every field what no field could take."""

import math
import re
from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

MAX_DEPTH = 20
MAX_VALUES = 250_000  # the largest mask that is stored has 200,000
_TOO_DEEP = f"The JSON is nested over the limit of {MAX_DEPTH} levels."
# PostgreSQL cannot store the first, and UTF-8 cannot encode the others.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class BoundedJSONParser(JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:  # noqa: ANN401
        try:
            document = super().parse(*args, **kwargs)
        except RecursionError as error:
            raise ParseError(_TOO_DEEP) from error
        _check(document)
        return document


def _check(document: object) -> None:
    level, n_values = [document], 0
    for _ in range(MAX_DEPTH + 1):
        if (n_values := n_values + len(level)) > MAX_VALUES:
            raise ParseError(f"The JSON is over the limit of {MAX_VALUES:,} values.")
        if not (level := [inner for value in level if type(value) is not int for inner in _within(value)]):
            return
    raise ParseError(_TOO_DEEP)


def _within(value: object) -> list[object]:
    if isinstance(value, str) and _NOT_TEXT.search(value):
        raise ParseError("A text holds a NUL character, or half of a surrogate pair.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ParseError("A number is too large.")
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value if isinstance(value, list) else []
