from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.cases.models import Case, Membership


def cases(user: User) -> QuerySet[Case]:
    """The one rule of visibility. Every other selector narrows its rows through this."""
    return Case.objects.filter(memberships__user=user).select_related("created_by")


def case_or_404(user: User, case_id: UUID) -> Case:
    return get_object_or_404(cases(user), pk=case_id)


def memberships(user: User) -> QuerySet[Membership]:
    return Membership.objects.filter(case__in=cases(user)).select_related("user", "case")


def own_membership(user: User, case: Case) -> Membership:
    return get_object_or_404(memberships(user), case=case, user=user)
