import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.db.models import Max, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.services import record
from frweb.cases.models import EXAMINING_ROLES, LONGEST_TAG, Case, Membership, Role, Status, Tag
from frweb.cases.selectors import active_owners, is_blind, may_take_over, own_membership
from frweb.core.errors import ConflictError, RefusedError
from frweb.core.locks import lock
from frweb.core.searching import folded

DETAILS = ("reference", "title", "purpose", "status", "tags", "notes")
STATUS_CHANGES: dict[str, str] = {
    Status.OPEN: "Reopened the case",
    Status.ON_HOLD: "Put the case on hold",
    Status.CLOSED: "Closed the case",
}


@transaction.atomic
def create_case(user: User, title: str, tags: Iterable[str] = (), **details: Any) -> Case:  # noqa: ANN401
    case = Case(title=title, created_by=user, **details)
    case.reference = case.reference or _made_up_reference(case)
    case.save()
    _set_tags(case, _tidy(tags))
    Membership.objects.create(case=case, user=user, role=Role.OWNER)
    shown = _details_of(case) | {"retain_until": case.retain_until}
    given = {name: value for name, value in shown.items() if value}
    record(user, "case.created", case.id, case.id, "Created the case", "", **given)
    return case


@transaction.atomic
def change_case(user: User, case: Case, wanted: Mapping[str, Any], seen: Mapping[str, Any]) -> Case:
    """`seen` is what the user took details to be. One that has changed since then is not overwritten."""
    case = lock_case(case.pk)
    current, wanted = _details_of(case), dict(wanted)
    if "tags" in wanted:
        wanted["tags"] = _tidy(wanted["tags"])
    if wanted.get("reference") == "":
        wanted["reference"] = _made_up_reference(case)
    changes = {name: value for name, value in wanted.items() if value != current[name]}
    if "status" in changes:
        require_owner(user, case)
    else:
        require_examiner(user, case)
    if stale := [name for name in changes if seen.get(name, current[name]) != current[name]]:
        raise ConflictError(f"Someone else has changed the {_listed(stale)} meanwhile. Nothing was saved.")
    for name in changes.keys() - {"tags"}:
        setattr(case, name, changes[name])
    if changes.get("status") == Status.CLOSED:
        case.last_closed_at = timezone.now()
    case.save()
    if "tags" in changes:
        _set_tags(case, changes["tags"])
    _record_changes(user, case, {name: {"from": current[name], "to": to} for name, to in changes.items()})
    return case


def _record_changes(user: User, case: Case, changes: dict[str, Any]) -> None:
    status = changes.pop("status", None)
    if changes:
        record(user, "case.changed", case.id, case.id, f"Changed the {_listed(list(changes))}", **changes)
    if status:
        record(user, "case.status_changed", case.id, case.id, STATUS_CHANGES[case.status], status=status)


def _details_of(case: Case) -> dict[str, Any]:
    return {name: case.tag_names if name == "tags" else getattr(case, name) for name in DETAILS}


def _made_up_reference(case: Case) -> str:
    """Not a serial number, which would tell each user how many cases the others have."""
    return f"{(case.created_at or timezone.now()).year}-{case.code}"


def _tidy(tags: Iterable[str]) -> list[str]:
    return sorted({" ".join(unicodedata.normalize("NFC", tag.lower()).split()) for tag in tags} - {""})


def _set_tags(case: Case, names: list[str]) -> None:
    if too_long := [name for name in names if len(name) > LONGEST_TAG]:
        raise RefusedError(f"In lower case, the tag “{too_long[0]}” has over {LONGEST_TAG} characters.")
    case.tags.all().delete()
    Tag.objects.bulk_create(Tag(case=case, name=name, search_text=folded(name)) for name in names)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@transaction.atomic
def add_member(user: User, case: Case, username: str, role: str) -> Membership:
    require_owner(user, case)
    colleague = User.objects.filter(username__iexact=username, is_active=True).first()
    if colleague is None:
        raise RefusedError(f"There is no user named “{username}”. An administrator can add one.")
    membership, created = Membership.objects.get_or_create(case=case, user=colleague, defaults={"role": role})
    if not created:
        raise RefusedError(f"{colleague} is already a member. Change their role in the list instead.")
    record(user, "member.added", case.id, colleague.id, f"Added {colleague} as {role}", role=role)
    return membership


@transaction.atomic
def change_role(user: User, membership: Membership, role: str) -> Membership:
    case = lock_case(membership.case_id)
    membership = get_object_or_404(case.memberships, pk=membership.pk)
    if not (membership.user == user and role == Role.OWNER and may_take_over(membership)):
        require_owner(user, case)
    if role == membership.role:
        return membership
    if role != Role.OWNER:
        _keep_an_owner(membership)
    text = f"Changed {membership.user} from {membership.role} to {role}"
    record(
        user, "member.changed", case.id, membership.user_id, text, role={"from": membership.role, "to": role}
    )
    membership.role = role
    membership.save()
    return membership


@transaction.atomic
def remove_member(user: User, membership: Membership) -> None:
    case = lock_case(membership.case_id)
    require_owner(user, case)
    _keep_an_owner(membership)
    membership.delete()
    record(user, "member.removed", case.id, membership.user_id, f"Removed {membership.user}")


def _keep_an_owner(leaving: Membership) -> None:
    if not active_owners(leaving.case).exclude(pk=leaving.pk).exists():
        raise RefusedError("A case needs an owner. Make another member an owner first.")


def lock_case(case_id: UUID) -> Case:
    """The case as it is now. Its other writers wait until the transaction ends."""
    return get_object_or_404(Case.objects.select_for_update(no_key=True), pk=case_id, erased_at=None)


def next_number(locked: Case, rows: QuerySet) -> int:
    """An erased row's number is not used again, since what was disclosed may cite it."""
    erased = locked.erased_numbers.get(rows.model._meta.label_lower, 0)
    return 1 + max(erased, rows.aggregate(last=Max("number", default=0))["last"])


def require_annotator(user: User, case: Case) -> None:
    """For a change to annotations or comments."""
    if not _membership_of_open(user, case).can_annotate:
        raise PermissionDenied("A viewer cannot change a case. Ask its owner for another role.")


def require_examiner(user: User, case: Case, even_if_closed: bool = False) -> None:
    """For any other change to what a case holds."""
    if (_membership if even_if_closed else _membership_of_open)(user, case).role not in EXAMINING_ROLES:
        raise PermissionDenied("Only an examiner or an owner of the case can do that.")


def require_owner(user: User, case: Case) -> None:
    if not _membership(user, case).can_manage:
        raise PermissionDenied("Only an owner of the case can do that.")


def require_site_log_reader(user: User) -> None:
    require_administrator(user)
    if is_blind(user):
        raise PermissionDenied(
            "The site's log is closed to you until your verification is signed or declined."
        )


def _membership(user: User, case: Case) -> Membership:
    """In a transaction it first waits for the case's other writers, so the answer holds until the commit."""
    if connection.in_atomic_block:
        lock(case)
    return own_membership(user, case)


def _membership_of_open(user: User, case: Case) -> Membership:
    membership = _membership(user, case)
    if membership.case.is_closed:
        raise PermissionDenied("This case is closed. An owner can reopen it in its settings.")
    return membership
