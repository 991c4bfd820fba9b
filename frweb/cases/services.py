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


def require_examiner(user: User, case: Case) -> None:
    if not own_membership(user, case).can_examine:
        raise PermissionDenied("A viewer cannot change a case. Ask its owner for another role.")


def _require_owner(user: User, case: Case) -> None:
    if not own_membership(user, case).can_manage:
        raise PermissionDenied("Only an owner of the case can change its members.")
