"""Which account a person at the provider is. Only the issuer and subject say so, never a name or e-mail."""

from dataclasses import dataclass
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction

from frweb.accounts import selectors, services
from frweb.accounts.models import User, lock_accounts
from frweb.accounts.selectors import single_sign_on
from frweb.core.errors import RefusedError


class TurnedAwayError(RefusedError):
    """The provider vouched for someone who may not come in. `cause` is for the log."""

    def __init__(self, cause: str, advice: str, person: User | None = None) -> None:
        super().__init__(advice)
        self.cause, self.person = cause, person


@dataclass(frozen=True)
class Identity:
    subject: str
    claims: dict[str, Any]

    def text(self, claim: str) -> str:
        value = self.claims.get(claim)
        return "".join(filter(str.isprintable, value)).strip() if isinstance(value, str) else ""

    @property
    def login_name(self) -> str:
        return (self.text("preferred_username") or self.text("email") or self.subject)[:200]

    @property
    def facts(self) -> dict[str, str]:
        return {"issuer": single_sign_on().issuer, "subject": self.subject, "name": self.login_name}

    def owner(self) -> User | None:
        linked = selectors.identities().filter(uid=self.subject).select_related("user").first()
        return linked.user if linked else None


def require_group(identity: Identity) -> None:
    chosen = single_sign_on()
    groups = identity.claims.get(chosen.groups_claim)
    if chosen.group and chosen.group not in (groups if isinstance(groups, list) else [groups]):
        cause = "not in the group" if groups else f"the provider sent no “{chosen.groups_claim}” claim"
        advice = "You are not in the group that may use this site. Ask an administrator."
        raise TurnedAwayError(cause, advice, identity.owner())


def account_of(identity: Identity) -> User:
    person = identity.owner()
    if person is None and single_sign_on().may_join and not services.needs_setup():
        return _join(identity)
    if person is None:
        advice = (
            f"No account here is linked to {identity.login_name}. Ask an administrator for a link, or log in "
            "with your password and link it under “Login and security”."
        )
        raise TurnedAwayError("no account is linked to it", advice)
    if not person.is_active:
        advice = "This account is closed. Ask an administrator if you still need it."
        raise TurnedAwayError("the account is deactivated", advice, person)
    return person


@transaction.atomic
def redeem(identity: Identity, person_id: str, token: str) -> User:
    """Use an administrator's one-time link, in place of choosing a password."""
    lock_accounts()
    person = User.objects.get(pk=person_id)
    if not services.link_tokens.check_token(person, token):
        advice = "That link has been used or replaced. An administrator can give you a new one."
        raise TurnedAwayError("the one-time link no longer works", advice, person)
    services.start_afresh(person, None, "Chose single sign-on at a one-time link")
    link(identity, person)
    return person


@transaction.atomic
def link(identity: Identity, person: User) -> None:
    lock_accounts()
    if selectors.identities().filter(user=person).exists():
        raise TurnedAwayError("the account is linked already", "Your account is linked already.", person)
    _, is_new = SocialAccount.objects.get_or_create(
        provider=single_sign_on().issuer,
        uid=identity.subject,
        defaults={"user": person, "extra_data": {"name": identity.login_name}},
    )
    if not is_new:
        advice = f"{identity.login_name} is linked to another account here. Ask an administrator."
        raise TurnedAwayError("it is linked to another account", advice, person)
    text = f"Linked their account to {identity.login_name} for single sign-on"
    services.record_event(person, "sso_linked", person, text, **identity.facts)


@transaction.atomic
def unlink(person: User) -> None:
    if not person.has_lasting_password:
        raise RefusedError("Single sign-on is your only way in, so it stays.")
    lock_accounts()
    services.remove_identities(person, person)


def _join(identity: Identity) -> User:
    person = User(username=identity.login_name, full_name=identity.text("name")[:100])
    person.set_unusable_password()
    try:
        with transaction.atomic():
            lock_accounts()
            person.full_clean()
            person.save()
            text = f"Joined from the group {single_sign_on().group}"
            services.record_event(person, "created", person, text)
            link(identity, person)
    except ValidationError as error:
        advice = (
            f"The username {identity.login_name} is taken here, or is not allowed. If that account is yours, "
            "log in to it and link it under “Login and security”. Otherwise ask an administrator for a link."
        )
        raise TurnedAwayError("its name is taken or not allowed", advice) from error
    return person
