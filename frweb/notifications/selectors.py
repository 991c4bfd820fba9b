from django.db.models import OuterRef, Q, QuerySet, Subquery

from frweb.accounts.models import User
from frweb.notifications.models import Notification


def notifications(user: User) -> QuerySet[Notification]:
    """Those of no case, or of one that the user can still open, each with its `case_title`."""
    title = user.memberships.filter(case=OuterRef("case_id")).values("case__title")
    open_cases = user.memberships.exclude(case__in=user.blindings.values("case")).values("case")
    own = Notification.objects.filter(Q(case_id__in=open_cases) | Q(case_id=None), user=user)
    return own.select_related("actor").annotate(case_title=Subquery(title[:1]))


def unread(user: User) -> QuerySet[Notification]:
    return notifications(user).filter(is_read=False)
