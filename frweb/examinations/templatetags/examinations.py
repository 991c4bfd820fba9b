from typing import Any

from django import template

from frweb.accounts.models import User
from frweb.examinations import selectors

register = template.Library()
SHOWN_AT_HOME = 6


@register.simple_tag
def opinions_due_from(user: User) -> dict[str, Any]:
    return {
        "verifications": selectors.open_assignments(user)[:SHOWN_AT_HOME],
        "has_verified": selectors.assignments(user).exists(),
        "drafts": selectors.own_drafts(user)[:SHOWN_AT_HOME],
    }
