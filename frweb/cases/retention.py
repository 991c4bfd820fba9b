"""How long a case is kept. A date only makes it due: nothing is erased until somebody asks."""

from datetime import date

from django.db import transaction
from django.db.models import F
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit import services as audit
from frweb.audit.models import Entry
from frweb.cases import selectors
from frweb.cases.models import Case
from frweb.cases.services import lock_case, require_owner
from frweb.core.errors import ConflictError, RefusedError
from frweb.core.locks import lock_name
from frweb.notifications.services import notify

HELD = "This case is under a legal hold, so nothing of it can be erased until an owner lifts that."


def lock_holds() -> None:
    """For an erasure that touches other cases than its own: no hold is placed until the transaction ends."""
    lock_name("legal holds")


def lock_for_erasure(user: User, case: Case) -> Case:
    """A hold takes the same lock, so it comes either wholly before an erasure or wholly after it."""
    case = lock_case(case.pk)
    require_owner(user, case)
    if case.is_held:
        raise ConflictError(HELD)
    return case


@transaction.atomic
def erase_entry(user: User, case: Case, number: int, reason: str) -> Entry:
    case = lock_for_erasure(user, case)
    return audit.erase_text(user, get_object_or_404(Entry, case_id=case.id, number=number), reason)


@transaction.atomic
def set_date(user: User, case: Case, last_day: date | None) -> Case:
    """A closed case's date can be changed too."""
    case = lock_case(case.pk)
    require_owner(user, case)
    _change_date(user, case, last_day)
    return case


@transaction.atomic
def extend(administrator: User, case: Case, last_day: date) -> Case:
    """An administrator can put off a case that is due, and so can never make one due."""
    require_administrator(administrator)
    case = lock_case(case.pk)
    if not case.is_past_retention:
        raise ConflictError("This case is no longer past its date.")
    if last_day < timezone.now().date():
        raise RefusedError("That day has passed too. Choose a later one.")
    _change_date(administrator, case, last_day)
    tell_owners(administrator, case, f"extended the case's retention to {_in_words(last_day)}")
    return case


@transaction.atomic
def place_hold(user: User, case: Case, reason: str) -> Case:
    case = lock_case(case.pk)
    require_owner(user, case)
    if case.is_held:
        raise ConflictError(f"{case.held_by} has already put this case under a legal hold.")
    lock_holds()
    case.held_at, case.held_by, case.hold_reason = timezone.now(), user, reason
    case.save()
    audit.record(user, "case.hold_placed", case.id, case.id, f"Placed a legal hold: {reason}")
    return case


@transaction.atomic
def lift_hold(user: User, case: Case, reason: str) -> Case:
    case = lock_case(case.pk)
    require_owner(user, case)
    if not case.is_held:
        raise ConflictError("This case is under no legal hold.")
    case.held_at, case.held_by, case.hold_reason = None, None, ""
    case.save()
    tell_owners(user, case, "lifted the case's legal hold")
    audit.record(user, "case.hold_lifted", case.id, case.id, f"Lifted the legal hold: {reason}")
    return case


def remind() -> None:
    """Tell of each case that has become due, once for each date. Any number of workers may call this."""
    untold = selectors.past_retention().filter(held_at=None).exclude(reminded_of=F("retain_until"))
    n_told = 0
    for case in untold:
        with transaction.atomic():
            if untold.filter(pk=case.pk).update(reminded_of=F("retain_until")):
                tell_owners(None, case, "found the case past its retention date. Erase it, or keep it longer")
                n_told += 1
    if n_told:
        administrators = User.objects.filter(is_superuser=True, is_active=True)
        text = f"found {n_told:,} more case{'s' * (n_told > 1)} past the retention date"
        notify(None, administrators, None, text, reverse("retention"))


def tell_owners(actor: User | None, case: Case, text: str) -> None:
    owners = [each.user for each in selectors.active_owners(case).select_related("user")]
    notify(actor, owners, case.id, text, reverse("case-settings", args=[case.id]) + "#keeping")


def _change_date(user: User, case: Case, last_day: date | None) -> None:
    if last_day != case.retain_until:
        change = {"from": case.retain_until, "to": last_day}
        case.retain_until = last_day
        case.save()
        text = (
            f"Set the retention date to {_in_words(last_day)}" if last_day else "Removed the retention date"
        )
        audit.record(user, "case.retention_changed", case.id, case.id, text, retain_until=change)


def _in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
