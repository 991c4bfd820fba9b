from typing import Any

from django import template

from frweb.accounts.models import User
from frweb.cases import selectors
from frweb.cases.models import Case
from frweb.evidence.models import Face
from frweb.operations.erasure import leftovers

register = template.Library()
SHOWN = 5


@register.simple_tag
def cases_due_for(user: User) -> dict[str, Any]:
    own = selectors.due(user)
    return {
        "own": own[:SHOWN],
        "n_own": own.count(),
        "n_all": selectors.past_retention().filter(held_at=None).count() if user.is_superuser else 0,
    }


@register.simple_tag
def copies_of_removed_people(user: User, case: Case) -> list[Face]:
    return list(leftovers.copies_in(user, case)[:SHOWN])
