from django.core.cache import cache

from frweb.accounts.models import User
from frweb.audit.services import record
from frweb.core.once import once_in
from frweb.evidence.models import Exhibit

VIEW_SECONDS = 1800


def log(user: User, action: str, exhibit: Exhibit, text: str, **details: object) -> None:
    """Enter an event about an exhibit in its case's log."""
    record(user, action, exhibit.case_id, exhibit.id, text=text, url=exhibit.get_absolute_url(), **details)


def log_view(user: User, exhibit: Exhibit) -> None:
    """The user opened the exhibit's page, or a video's frames."""
    _log_once(user, "exhibit.viewed", exhibit, f"Viewed {exhibit}")


def log_preview(user: User, exhibit: Exhibit) -> None:
    """A display copy was sent, perhaps only as a thumbnail in a list. A logged view covers that."""
    if not cache.get(_key(user, "exhibit.viewed", exhibit)):
        _log_once(user, "preview.viewed", exhibit, f"Was sent a thumbnail or preview of {exhibit}")


def _log_once(user: User, action: str, exhibit: Exhibit, text: str) -> None:
    """Once in a while for each person, since one look fetches many pictures, some at the same moment."""
    once_in(VIEW_SECONDS, _key(user, action, exhibit), lambda: log(user, action, exhibit, text))


def _key(user: User, action: str, exhibit: Exhibit) -> str:
    return f"{action}:{user.pk}:{exhibit.pk}"
