"""The ways in which a user can log in."""

import re

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Lower
from django.http import Http404

from frweb.accounts.environment import SingleSignOn
from frweb.accounts.models import User


def second_factors() -> QuerySet[Authenticator]:
    return Authenticator.objects.filter(type=Authenticator.Type.TOTP)


def has_second_factor(user: User) -> bool:
    return second_factors().filter(user=user).exists()


def recovery_codes_left(user: User) -> int:
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


def single_sign_on() -> SingleSignOn:
    """For the steps that only a site with a provider reaches."""
    if settings.OIDC is None:
        raise Http404
    return settings.OIDC


def identities() -> QuerySet[SocialAccount]:
    """Those of today's issuer. Another issuer's subjects are other people, however they are spelt."""
    return SocialAccount.objects.filter(provider=settings.OIDC.issuer if settings.OIDC else "")


def can_log_in(user: User) -> bool:
    """For good, and not only in the hour after `frweb reset-password`."""
    return user.has_lasting_password or identities().filter(user=user).exists()


def people(wanted: str) -> QuerySet[User]:
    rows = User.objects.annotate(
        is_linked=Exists(identities().filter(user=OuterRef("pk"))),
        has_second_factor=Exists(second_factors().filter(user=OuterRef("pk"))),
    ).order_by("-is_active", Lower("username"))
    return rows.filter(username__iregex=re.escape(wanted)) if wanted else rows
