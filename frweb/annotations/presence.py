"""Who has a face open."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from frweb.accounts.models import User
from frweb.annotations.models import Line, Presence
from frweb.evidence.models import Face

# A browser wakes a tab in the background only once a minute.
GONE_AFTER = timedelta(seconds=75)


def announce(user: User, face: Face, page: UUID) -> list[str]:
    """Note that this page is open, and name the users of the others that are on the same line."""
    Presence.objects.filter(seen_at__lt=timezone.now() - GONE_AFTER).delete()
    Presence.objects.update_or_create(face=face, user=user, page=page)
    others = Presence.objects.filter(face=face).exclude(user=user, page=page)
    independent = set(Line.objects.filter(face=face, is_open=True).values_list("user", flat=True))
    others = others.filter(user=user) if user.pk in independent else others.exclude(user__in=independent)
    return sorted(set(others.values_list("user__username", flat=True)))


def leave(user: User, face: Face, page: UUID) -> None:
    Presence.objects.filter(face=face, user=user, page=page).delete()
