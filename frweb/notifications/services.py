from collections.abc import Iterable
from uuid import UUID

from django.utils.text import Truncator

from frweb.accounts.models import User
from frweb.notifications import selectors
from frweb.notifications.models import Notification

LONGEST_QUOTE = 200


def notify(
    actor: User | None, users: Iterable[User], case_id: UUID | None, text: str, url: str, quote: str = ""
) -> None:
    """Tell each user once, and never the actor. `text` follows the actor's name in a sentence."""
    if quote:
        text += "\n" + Truncator(" ".join(quote.split())).chars(LONGEST_QUOTE)
    Notification.objects.bulk_create(
        Notification(user=user, case_id=case_id, actor=actor, text=text, url=url)
        for user in set(users)
        if user != actor
    )


def mark(notification: Notification, is_read: bool = True) -> None:
    notification.is_read = is_read
    notification.save(update_fields=["is_read"])


def drop_quotes(users: Iterable[User], urls: Iterable[str]) -> None:
    """For users who may no longer read the comments on these pages."""
    rows = list(Notification.objects.filter(user__in=users, url__in=urls, text__contains="\n"))
    for row in rows:
        row.text = row.deed
    Notification.objects.bulk_update(rows, ["text"])


def mark_page_read(user: User, path: str) -> None:
    """The user has opened this page, so has seen what they were told about it."""
    selectors.unread(user).filter(url__startswith=path).update(is_read=True)


def mark_all_read(user: User) -> None:
    selectors.unread(user).update(is_read=True)
