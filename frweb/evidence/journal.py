from django.core.cache import cache

from frweb.accounts.models import User
from frweb.audit.services import record
from frweb.evidence.models import Exhibit

VIEW_SECONDS = 1800


def log(user: User, action: str, exhibit: Exhibit, text: str, **details: object) -> None:
    """Enter an event about an exhibit in its case's log."""
    record(user, action, exhibit.case_id, exhibit.id, text=text, url=exhibit.get_absolute_url(), **details)


def log_view(user: User, exhibit: Exhibit) -> None:
    """Once in a while for each person, since a look at a video fetches thousands of pictures."""
    if not cache.get(key := f"viewed:{user.pk}:{exhibit.pk}"):
        log(user, "exhibit.viewed", exhibit, f"Viewed {exhibit}")
        cache.set(key, True, VIEW_SECONDS)
