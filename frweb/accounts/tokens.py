"""API tokens: making, using and revoking them."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from frweb.accounts.models import Token, User, lock_accounts
from frweb.accounts.scopes import SCOPES
from frweb.audit.services import record
from frweb.core.errors import RefusedError

PREFIX = "frweb_"  # lets a scanner find a token that was left in a repository
MAX_DAYS = 365
MAX_LIVE = 50
USE_NOTED_EVERY = timedelta(minutes=1)  # or each read would be a write


def visible_to(user: User) -> QuerySet[Token]:
    return (Token.objects.all() if user.is_superuser else user.tokens.all()).select_related("user")


@transaction.atomic
def create(user: User, name: str, scopes: Collection[str], days: int) -> tuple[Token, str]:
    """The token's row, and its secret, which cannot be had again."""
    lock_accounts()  # so that a deactivation cannot miss it
    user = User.objects.get(pk=user.pk)
    if not user.is_active:
        raise RefusedError(f"{user} is deactivated.")
    if not scopes or set(scopes) - set(offered_to(user)):
        raise RefusedError(f"Choose one or more of these scopes: {', '.join(offered_to(user))}.")
    if not 1 <= days <= MAX_DAYS:
        raise RefusedError(f"A token lasts from 1 to {MAX_DAYS} days.")
    if user.tokens.live().count() >= MAX_LIVE:
        raise RefusedError(f"You have {MAX_LIVE} tokens, which is the limit. Revoke one first.")
    secret = PREFIX + secrets.token_hex(32)
    token = user.tokens.create(
        name=name,
        sha256=_digest(secret),
        scopes=[each for each in SCOPES if each in scopes],
        expires_at=timezone.now() + timedelta(days=days),
    )
    expires = f"{token.expires_at:%Y-%m-%d %H:%M} UTC"
    _record(user, "token_made", token, f"Made the API token “{token}”", scopes=token.scopes, expires=expires)
    return token, secret


def offered_to(user: User) -> list[str]:
    return [name for name, scope in SCOPES.items() if user.is_superuser or not scope.for_administrators]


def use(secret: str) -> Token:
    token = Token.objects.select_related("user").filter(sha256=_digest(secret)).first()
    if token is None:
        raise RefusedError("This is no token of this site. Check that all of it was copied.")
    if token.revoked_at or not token.user.is_active:
        raise RefusedError("This token was revoked. Make a new one on the page “API tokens”.")
    if not token.is_live:
        raise RefusedError(
            f"This token expired on {token.expires_at:%Y-%m-%d}. Make a new one on the page “API tokens”."
        )
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


@transaction.atomic
def revoke(user: User, token_id: UUID) -> Token:
    lock_accounts()
    token = get_object_or_404(visible_to(user), pk=token_id)
    _revoke(user, token)
    return token


@transaction.atomic
def revoke_all(actor: User | None, person: User) -> None:
    for token in person.tokens.live():
        _revoke(actor, token)


def _revoke(actor: User | None, token: Token) -> None:
    if Token.objects.filter(pk=token.pk).live().update(revoked_at=timezone.now()):
        _record(actor, "token_revoked", token, f"Revoked the API token “{token}” of {token.user}")


def _record(actor: User | None, action: str, token: Token, text: str, **details: object) -> None:
    record(actor, f"account.{action}", None, token.user_id, text, "", token_id=token.id, **details)


def _digest(secret: str) -> str:
    # 256 random bits need neither a salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
