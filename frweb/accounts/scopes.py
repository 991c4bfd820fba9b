"""What a token may be allowed to do. A scope only narrows: the user's own roles still apply."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.urls import ResolverMatch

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

# Each pair is the scope that reads and the scope that writes. No token may call an address that neither
# table covers, or whose scope is None.
CASES, GALLERIES = ("cases:read", "cases:write"), ("galleries:read", "galleries:write")
SHARE, SITE = ("share", "share"), ("site", "site")
BY_MODULE: dict[str, tuple[str | None, str | None]] = {
    "frweb.notifications": CASES,
    "frweb.cases": CASES,
    "frweb.jobs": CASES,
    "frweb.evidence": CASES,
    "frweb.annotations": CASES,
    "frweb.reviews": CASES,
    "frweb.recoveries": CASES,
    "frweb.galleries": GALLERIES,
    "frweb.searches": ("cases:read", "search"),
    "frweb.examinations": ("cases:read", "examine"),
    "frweb.reports": ("cases:read", "examine"),
    "frweb.sharing": SHARE,
    "frweb.workspace.api": CASES,
    "frweb.workspace.log_api": ("cases:read", None),
    "frweb.workspace.gallery_log": ("galleries:read", None),
    "frweb.operations.monitoring": ("metrics", None),
}
BY_ADDRESS: dict[str | None, tuple[str | None, str | None]] = {  # these go first
    **dict.fromkeys(["api-members", "api-member", "api-gallery-accesses", "api-gallery-access"], SHARE),
    "api-gallery-manager": SHARE,
    **dict.fromkeys(["api-models", "api-model", "api-model-in-use", "api-all-galleries"], SITE),
    **dict.fromkeys(["api-calibrations", "api-calibration", "api-calibration-in-use"], SITE),
    **dict.fromkeys(["api-calibration-cancel", "api-calibration-retry"], SITE),
    **dict.fromkeys(["api-site-log", "api-site-log-check", "api-site-log-export"], SITE),
    **dict.fromkeys(["api-case-hold", "api-case-hold-lift"], (None, None)),
    "api-schema": (ANY, None),
}


def needed(address: ResolverMatch, method: str) -> str | None:
    module = address.func.__module__
    while module and module not in BY_MODULE:
        module = module.rpartition(".")[0]
    reading, writing = BY_ADDRESS.get(address.url_name) or BY_MODULE.get(module, (None, None))
    return reading if method in ("GET", "HEAD", "OPTIONS") else writing


def granted(chosen: Iterable[str]) -> set[str]:
    return {ANY, *(each for name in chosen for each in (name, *SCOPES[name].includes))}
