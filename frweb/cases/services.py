from django.core.exceptions import PermissionDenied
from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.models import Case, Membership, Role
from frweb.cases.selectors import own_membership
from frweb.core.errors import RefusedError


@transaction.atomic
def create_case(user: User, title: str) -> Case:
    case = Case.objects.create(title=title, created_by=user)
    Membership.objects.create(case=case, user=user, role=Role.OWNER)
    return case


def add_member(user: User, case: Case, username: str, role: str) -> Membership:
    _require_owner(user, case)
    colleague = User.objects.filter(username__iexact=username, is_active=True).first()
    if colleague is None:
        raise RefusedError(f"There is no user named “{username}”. An administrator can add one.")
    membership, created = Membership.objects.get_or_create(case=case, user=colleague, defaults={"role": role})
    if not created:
        raise RefusedError(f"{colleague} is already a member. Remove them first to change their role.")
    return membership


@transaction.atomic
def remove_member(user: User, membership: Membership) -> None:
    case = Case.objects.select_for_update().get(pk=membership.case_id)
    _require_owner(user, case)
    if not case.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk).exists():
        raise RefusedError("A case needs an owner. Add another before removing this one.")
    membership.delete()


def require_annotator(user: User, case: Case) -> None:
    """For a change to annotations or comments."""
    if not _membership_of_open(user, case).can_annotate:
        raise PermissionDenied("A viewer cannot change a case. Ask its owner for another role.")


def require_examiner(user: User, case: Case) -> None:
    """For any other change to what a case holds."""
    if not _membership_of_open(user, case).can_examine:
        raise PermissionDenied("Only an examiner or an owner of the case can do that.")


def _membership_of_open(user: User, case: Case) -> Membership:
    membership = own_membership(user, case)
    if membership.case.is_closed:
        raise PermissionDenied("This case is closed. An owner can reopen it in its settings.")
    return membership


def _require_owner(user: User, case: Case) -> None:
    if not own_membership(user, case).can_manage:
        raise PermissionDenied("Only an owner of the case can change its members.")
