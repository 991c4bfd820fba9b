from collections.abc import Iterable
from uuid import UUID

from frweb.accounts.models import User
from frweb.notifications import selectors
from frweb.notifications.models import Notification


def notify(actor: User, users: Iterable[User], case_id: UUID, text: str, url: str) -> None:
    """Tell each user once, and never the actor. `text` follows the actor's name in a sentence."""
    Notification.objects.bulk_create(
        Notification(user=user, case_id=case_id, actor=actor, text=text, url=url)
        for user in set(users) - {actor}
    )


def mark(notification: Notification, is_read: bool = True) -> None:
    notification.is_read = is_read
    notification.save(update_fields=["is_read"])


def mark_all_read(user: User) -> None:
    selectors.unread(user).update(is_read=True)
