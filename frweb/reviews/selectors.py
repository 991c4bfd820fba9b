from typing import Any


def approval_of(revision: Any) -> Any:  # noqa: ANN401
    """The approval of exactly this revision, or None."""
    return None
