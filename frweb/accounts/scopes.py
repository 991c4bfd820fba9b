"""What a token may be allowed to do. A scope only narrows: the user's own roles still apply."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

ANY = "any"  # what every token has


@dataclass(frozen=True)
class Scope:
    label: str
    meaning: str
    includes: tuple[str, ...] = ()
    for_administrators: bool = False


SCOPES = {
    "cases:read": Scope("Read cases", "Photos, faces, results, reports and logs, with their files."),
    "cases:write": Scope(
        "Work on cases", "Read them, open new ones, add photos, annotate and recover.", ("cases:read",)
    ),
    "search": Scope("Search", "Read cases, and start searches and comparisons.", ("cases:read",)),
    "examine": Scope("Examine", "Read cases; fill in, sign and report examinations.", ("cases:read",)),
    "galleries:read": Scope("Read galleries", "Their people, photos and logs."),
    "galleries:write": Scope(
        "Manage galleries", "Read them, make new ones, enrol, correct and delete.", ("galleries:read",)
    ),
    "share": Scope("Give access", "Change the members of cases and galleries, and make links for outsiders."),
    "site": Scope("Run the site", "Face models, calibration and the site log.", for_administrators=True),
    "metrics": Scope(
        "Read metrics", "Figures on workers and queues, for Prometheus.", for_administrators=True
    ),
}


class Needs(NamedTuple):
    """A view's `token_scopes`. No token may do what has None, or call a view that declares nothing."""

    to_read: str | None = None
    to_write: str | None = None


CASES, READ_CASES = Needs("cases:read", "cases:write"), Needs("cases:read")
GALLERIES, READ_GALLERIES = Needs("galleries:read", "galleries:write"), Needs("galleries:read")
SEARCH, EXAMINE = Needs("cases:read", "search"), Needs("cases:read", "examine")
SHARE, SITE, METRICS = Needs("share", "share"), Needs("site", "site"), Needs("metrics")
ANY_TOKEN, NO_TOKEN = Needs(ANY), Needs()


def needed(view: object, method: str) -> str | None:
    needs = getattr(view, "token_scopes", NO_TOKEN)
    return needs.to_read if method in ("GET", "HEAD", "OPTIONS") else needs.to_write


def granted(chosen: Iterable[str]) -> set[str]:
    return {ANY, *(each for name in chosen for each in (name, *SCOPES[name].includes))}
