"""What members do with links."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from frweb.accounts.models import User
from frweb.audit.services import record
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.recoveries.models import Recovery
from frweb.sharing.models import Link, why_unfit

DEFAULT_DAYS, MOST_DAYS = 7, 90
_TOKEN_BYTES = 24


def hashed(token: str) -> str:
    """A token is random, so needs neither salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def create_link(
    user: User, recovery: Recovery, days: int = DEFAULT_DAYS, password: str = "", **options: object
) -> tuple[Link, str]:
    """The link, and its path with the token, which is not kept and cannot be given again."""
    require_examiner(user, recovery.case)
    if cause := why_unfit(recovery):
        raise RefusedError(f"This face cannot be shared. {cause}")
    token = secrets.token_hex(_TOKEN_BYTES)  # a mail program may take a final "-" for punctuation
    link = Link(
        recovery=recovery,
        created_by=user,
        token_sha256=hashed(token),
        password=make_password(password) if password else "",
        expires_at=timezone.now() + timedelta(days=days),
        **options,
    )
    with transaction.atomic():
        require_examiner(user, recovery.case)  # again, to wait for the case's other writers
        link.number = Link.objects.filter(recovery=recovery).count() + 1
        link.save()
        text = f"Made {link}" + (f", for {link.recipient}" if link.recipient else "")
        log(user, "made", link, text, expires_at=link.expires_at, has_password=bool(password), **options)
    # A browser keeps what follows "#" to itself, so the token reaches no access log and no referrer.
    return link, f"{link.get_absolute_url()}#{token}"


@transaction.atomic
def revoke(user: User, link: Link) -> None:
    require_examiner(user, link.recovery.case, even_if_closed=True)
    if Link.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        log(user, "revoked", link, f"Revoked {link}")


def log(user: User | None, action: str, link: Link, text: str, **details: object) -> None:
    recovery = link.recovery
    record(user, f"share.{action}", recovery.case_id, link.id, text, recovery.get_absolute_url(), **details)
