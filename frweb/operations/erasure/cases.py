"""Erasing a whole case. One short transaction makes it unreachable, and a job then deletes its rows."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit import services as audit
from frweb.audit.models import Entry
from frweb.cases.models import Case
from frweb.cases.retention import HELD, lock_for_erasure, lock_holds
from frweb.cases.selectors import active_owners
from frweb.cases.services import lock_case
from frweb.core.errors import ConflictError, RefusedError
from frweb.operations.erasure import other_cases
from frweb.operations.erasure.committing import erasing
from frweb.operations.erasure.plans import OUTSIDE, Plan, Reason, lines, lines_of
from frweb.operations.erasure.rows import Doomed


def plan(case: Case) -> Plan:
    doomed = _everything_in(case)
    foreign = other_cases.comparisons_with(case)
    n_entries = Entry.objects.filter(case_id=case.id).count()
    stays = [
        f"One entry in the site's log, which says who erased case {case.code}, when and why. "
        "It holds no title, reference, name or face.",
        "The chain of the case's log, without any of its text.",
        "People and photos in galleries, whose logs still say that they were searched.",
        *other_cases.what_stays(foreign),
        OUTSIDE,
    ]
    goes = lines_of(doomed) + lines((n_entries, "text of a log entry", "texts of log entries"))
    return Plan(goes, stays, doomed.stored_bytes(), HELD if case.is_held else other_cases.why_held(foreign))


@erasing
def erase(user: User, case: Case, reason: Reason, reference: str) -> Entry:
    case = lock_for_erasure(user, case)
    check_reference(case, reference)
    return _close(user, case, reason)


@erasing
def erase_ownerless(administrator: User, case: Case, reason: Reason, code: str) -> Entry:
    """Otherwise a case whose members have all left would be kept for ever."""
    require_administrator(administrator)
    case = lock_case(case.pk)
    if active_owners(case).exists():
        raise PermissionDenied("This case has an owner, who decides whether it is erased.")
    if not case.is_due:
        raise ConflictError(HELD if case.is_held else "This case is no longer past its date.")
    if code.upper() != case.code:
        raise RefusedError(f"Type the case's code, {case.code}. Nothing was erased.")
    return _close(administrator, case, reason)


def check_reference(case: Case, typed: str) -> None:
    if typed.casefold().split() != case.reference.casefold().split():
        raise RefusedError(f"Type the case's reference, {case.reference}. Nothing was erased.")


def delete_rows(case: Case) -> None:
    """Of a case that is marked as erased. It can be cut short anywhere, and done again."""
    doomed = _everything_in(case)
    doomed.cancel_jobs()
    with transaction.atomic():
        if Case.objects.select_for_update(no_key=True).filter(pk=case.pk).first():
            doomed.delete()


def _close(user: User, case: Case, reason: Reason) -> Entry:
    lock_holds()
    audit.hold_end(case.id)  # from here on no other case can compare with its faces
    foreign = other_cases.comparisons_with(case)
    if cause := other_cases.why_held(foreign):
        raise ConflictError(cause)
    other_cases.release(foreign)
    Case.objects.filter(pk=case.pk).update(erased_at=timezone.now())
    case.memberships.all().delete()
    case.blindings.all().delete()
    # A worker must not finish the case's own jobs before it gets to the erasure.
    transaction.on_commit(lambda: _everything_in(case).cancel_jobs(), robust=True)
    text = f"Erased case {case.code}: {reason.label.lower()}"
    return audit.close(user, case.id, text, reason=reason.value, retain_until=case.retain_until)


def _everything_in(case: Case) -> Doomed:
    doomed = Doomed(case)
    doomed.add(Case.objects.filter(pk=case.pk))
    return doomed
