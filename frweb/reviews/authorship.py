"""Whose work a revision is, which decides who may approve it."""

import operator
from collections import defaultdict
from uuid import UUID

from frweb.accounts.models import User
from frweb.annotations.models import Mask, Origin, Revision
from frweb.cases.models import EXAMINING_ROLES
from frweb.evidence.models import Face
from frweb.reviews.selectors import members

Authors = frozenset[UUID]
# From the stored form: an open annotator asks every few seconds, of what may be hundreds of saves.
_WHAT_A_POINT_SAYS = operator.itemgetter("x", "y", "hidden", "placed", "sigma")


def authors_of(revision: Revision) -> Authors:
    """Everyone who saved a step on the way to this revision, or handed the face in.

    An edit that was undone is no such step. A restored revision and a consensus are the work of those who
    made their content, not of the person who pressed the button.
    """
    face, contributors = revision.face, _contributors(revision.face)
    masks = {pk: hash(tuple(runs)) for pk, runs in Mask.objects.filter(face=face).values_list("pk", "runs")}
    known: dict[int, Authors] = {}
    paths: dict[UUID | None, dict[int, Authors]] = {}
    steps = face.revisions.filter(created_at__lte=revision.created_at).order_by("created_at", "number")
    start: dict[int, Authors] = {}
    for step in steps:
        content = hash((tuple(map(_WHAT_A_POINT_SAYS, step.points)), masks[step.mask_id]))
        path = paths.setdefault(step.line_id, dict(start))
        if content in path:
            while next(reversed(path)) != content:
                path.popitem()
        elif step.origin == Origin.RESTORE and content in known:
            path[content] = known[content]
        elif step.origin == Origin.CONSENSUS or step.author_id is None:
            path[content] = frozenset()
        else:
            path[content] = path[next(reversed(path))] | {step.author_id}
        known[content] = path[content] = path[content] | contributors[step.id]
        start = start or dict(path)
    vouched = face.tasks.exclude(handed_in=None).values_list("assignee", flat=True)
    return next(reversed(paths[revision.line_id].values())) | set(vouched)


def independent_reviewers(revision: Revision) -> list[User]:
    """The members who can approve, and none of whose work is in this revision."""
    return list(members(revision.face.exhibit.case, EXAMINING_ROLES).exclude(pk__in=authors_of(revision)))


def _contributors(face: Face) -> dict[UUID, Authors]:
    """By the id of each consensus, the people whose lines went into it."""
    found: dict[UUID, Authors] = defaultdict(frozenset)
    for consensus, user in face.rounds.exclude(consensus=None).values_list("consensus", "contributors"):
        found[consensus] |= {user}
    return found
