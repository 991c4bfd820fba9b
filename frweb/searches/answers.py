"""An answer as one user may see it, for its page and the API alike. Reading it is logged."""

from dataclasses import dataclass
from typing import Any

from frweb.accounts.models import User
from frweb.evidence.models import Face
from frweb.galleries.models import Photo
from frweb.searches import selectors
from frweb.searches.models import Candidate, Comparison, Search
from frweb.searches.services import note_view


@dataclass(frozen=True)
class Other:
    """A comparison's other face. All is None for a user who may not see it."""

    face: Face | None = None
    photo: Photo | None = None
    input: dict[str, Any] | None = None


def listed(user: User, search: Search) -> list[Candidate]:
    """Each with `enrolled`: its photo, or None without access to the gallery and after removal."""
    candidates = list(selectors.candidates(user).filter(search=search))
    visible = selectors.visible_photos(user, candidates)
    note_view(user, search, list(visible.values()))
    for each in candidates:
        vars(each)["enrolled"] = visible.get(each.photo_id)
    return candidates


def other(user: User, comparison: Comparison) -> Other:
    visible = selectors.visible_other(user, comparison)
    photo = visible if isinstance(visible, Photo) and comparison.recipe else None
    note_view(user, comparison, [photo] if photo else [])
    face = visible if isinstance(visible, Face) else None
    return Other(face, photo, comparison.other_input if visible else None)
