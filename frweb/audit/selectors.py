"""Reads one log. Whoever calls these has already checked that the user may read that case, or the site."""

import re
from datetime import date
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from frweb.audit.models import Entry

LOOKING = Q(action__endswith=".viewed") | Q(action__endswith=".downloaded")


def entries(
    case_id: UUID,
    q: str = "",
    action: str = "",
    actor: UUID | None = None,
    subject: UUID | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Entry]:
    rows = Entry.objects.filter(case_id=case_id)
    for word in q.split():
        pattern = re.escape(word)  # unlike icontains, iregex ignores the case of any letter in SQLite
        rows = rows.filter(
            Q(text__iregex=pattern)
            | Q(details__iregex=pattern)
            | Q(actor_name__iregex=pattern)
            | Q(sha256=word.lower())
        )
    if action:
        rows = rows.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    given = {"actor_id": actor, "subject_id": subject, "at__date__gte": since, "at__date__lte": until}
    return rows.filter(**{lookup: value for lookup, value in given.items() if value})


def story(case_id: UUID) -> QuerySet[Entry]:
    """What was done to a case, without who looked at what."""
    return entries(case_id).exclude(LOOKING).exclude(text="")


def last_change() -> Subquery:
    """When the case of the outer query last changed."""
    return Subquery(Entry.objects.filter(case_id=OuterRef("pk")).exclude(LOOKING).values("at")[:1])
