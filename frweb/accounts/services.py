from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from frweb.accounts.models import User


def needs_setup() -> bool:
    return not User.objects.exists()


def setup_path() -> str:
    """Where the first administrator is made. The link dies as soon as any user exists."""
    return reverse("setup", args=[_setup_signer().sign("once")])


def opens_setup(token: str) -> bool:
    try:
        _setup_signer().unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except BadSignature:
        return False
    return needs_setup()


def _setup_signer() -> TimestampSigner:
    # Some terminals end a link at a colon, which is the usual separator.
    return TimestampSigner(salt="first administrator", sep=".")


def password_path(user: User) -> str:
    """Where a user chooses a password. The link dies when they do, or when they next log in."""
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("choose-password", args=[key, default_token_generator.make_token(user)])
