"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int], Callable[[], None]]
"""Starts a named step of so many parts, and gives the function to call after each part."""


def silent(name: str, n_parts: int) -> Callable[[], None]:
    return lambda: None
