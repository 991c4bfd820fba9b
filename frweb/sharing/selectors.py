from django.db.models import Case, QuerySet, Value, When
from django.utils import timezone

from frweb.accounts.models import User
from frweb.core.visibility import among
from frweb.recoveries.selectors import recoveries
from frweb.sharing.models import Link


def in_full() -> QuerySet[Link]:
    """With all that a link's state depends on."""
    inputs = [
        f"recovery__inputs__{each}" for each in ("face__exhibit__withdrawn_by", "revision__returned_by")
    ]
    rows = Link.objects.select_related("recovery__case", "created_by")
    return rows.prefetch_related("wrong_passwords", "recovery__case__memberships", *inputs)


def links(user: User) -> QuerySet[Link]:
    """Those that have not ended come first."""
    has_ended = Case(When(revoked_at=None, expires_at__gt=timezone.now(), then=Value(0)), default=Value(1))
    return in_full().filter(among("recovery", recoveries(user))).order_by(has_ended, "-created_at")
