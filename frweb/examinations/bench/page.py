"""What examinations/bench.html needs, as its `bench`."""

from typing import Any
from uuid import UUID

from frweb.evidence.models import Face


def for_examination(examination_id: UUID, questioned: Face, reference: Face) -> dict[str, Any]:
    return {"examination": examination_id}


def for_verification(verification_id: UUID, questioned: Face, reference: Face) -> dict[str, Any]:
    """The two originals and nothing else: no name, no id of the case's rows, no aids."""
    return {}
