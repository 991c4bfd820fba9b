from django.db.models import OuterRef, QuerySet, Subquery

from frweb.accounts.models import User
from frweb.notifications.models import Notification


def notifications(user: User) -> QuerySet[Notification]:
    """Those of cases that the user is still a member of, each with its `case_title`."""
    title = user.memberships.filter(case=OuterRef("case_id")).values("case__title")
    own = Notification.objects.filter(user=user, case_id__in=user.memberships.values("case"))
    return own.select_related("actor").annotate(case_title=Subquery(title[:1]))


def unread(user: User) -> QuerySet[Notification]:
    return notifications(user).filter(is_read=False)
