"""Limits on guessing one account's password or codes.

allauth counts for each address, in the cache. These counts are rows, so they hold across processes and
restarts, and while Redis is away.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.crypto import salted_hmac

from frweb.accounts.models import LoginTry

FIVE_MINUTES, DAY = timedelta(minutes=5), timedelta(days=1)
TOO_MANY = "too_many_login_attempts"  # allauth's code for its own limit


@dataclass(frozen=True)
class Limit:
    amount: int
    within: timedelta
    refusal: str


WRONG_CODE = "That code is wrong, or has been used. Wait for the next one, and check your phone's clock."
LIMITS = {
    "password": [Limit(5, FIVE_MINUTES, "Too many failed logins. Try again in five minutes.")],
    "code": [
        # At five in five minutes alone, a patient guesser would be in within a year.
        Limit(30, DAY, "Too many wrong codes. Try again tomorrow, or ask an administrator for a reset."),
        Limit(5, FIVE_MINUTES, "Too many wrong codes. Try again in five minutes."),
    ],
    "used code": [Limit(1, FIVE_MINUTES, WRONG_CODE)],
}


def begin(kind: str, name: str) -> LoginTry:
    """Count a try before it is checked, so that many at once gain nothing. Delete it if it was right."""
    this = LoginTry.objects.create(key=_key(kind, name))
    for limit in LIMITS[kind]:
        if LoginTry.objects.filter(key=this.key, at__gt=this.at - limit.within).count() > limit.amount:
            this.delete()
            raise ValidationError(limit.refusal, TOO_MANY)
    LoginTry.objects.filter(at__lt=timezone.now() - DAY).delete()
    return this


def forget(kind: str, name: str) -> None:
    LoginTry.objects.filter(key=_key(kind, name)).delete()


def _key(kind: str, name: str) -> str:
    # Keyed, since a name may be a password in the wrong box.
    # Upper case is how PostgreSQL compares names, which makes one of a long s and an s.
    return salted_hmac(f"login try: {kind}", name.upper(), algorithm="sha256").hexdigest()
