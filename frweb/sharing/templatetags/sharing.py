from typing import Any

from django import template
from django.conf import settings

from frweb.accounts.models import User
from frweb.recoveries.models import Recovery
from frweb.sharing import selectors
from frweb.sharing.models import why_unfit
from frweb.sharing.services import DEFAULT_DAYS, MOST_DAYS

register = template.Library()

LINKS_IN_THE_DIALOG = 3


@register.simple_tag
def sharing_of(user: User, recovery: Recovery) -> dict[str, Any]:
    return {
        "links": selectors.links(user).filter(recovery=recovery)[:LINKS_IN_THE_DIALOG],
        "why_unfit": why_unfit(recovery),
        "is_local": not settings.PUBLIC_URL,
        "days": DEFAULT_DAYS,
        "most_days": MOST_DAYS,
    }
