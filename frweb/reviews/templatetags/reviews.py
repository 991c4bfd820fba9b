from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from frweb.accounts.models import User
from frweb.cases.models import ANNOTATING_ROLES, Case
from frweb.evidence.models import Exhibit, Face
from frweb.reviews import selectors
from frweb.reviews.comments import find_mentions
from frweb.reviews.models import Comment, Stage, State

register = template.Library()
SHOWN_AT_HOME = 6


@register.simple_tag
def work_of(user: User) -> dict[str, Any]:
    own, to_review = selectors.own_tasks(user), selectors.faces_to_review(user)
    counts, due = selectors.count_states(own), own.exclude(stage=Stage.HANDED_IN)
    return {
        "states": [(state, label, counts[state]) for state, label in State.choices if counts[state]],
        # Returned work comes first.
        "due": due.order_by("-stage", *due.query.order_by)[:SHOWN_AT_HOME],
        "to_review": to_review[:SHOWN_AT_HOME],
        "n_to_review": to_review.count(),
    }


@register.simple_tag(takes_context=True)
def with_tasks(context: template.RequestContext, face: Face) -> Face | None:
    """The face with its tasks. Those of all the exhibits in the context's `page` are read at once."""
    known = vars(context.request).setdefault("faces_with_tasks", {})
    if face.exhibit_id not in known:
        listed = [each.id for each in context.get("page") or () if isinstance(each, Exhibit)]
        known.update({pk: {} for pk in (face.exhibit_id, *listed)})
        for each in selectors.faces_with_tasks(context["request"].user).filter(exhibit__in=list(known)):
            known[each.exhibit_id][each.id] = each
    return known[face.exhibit_id].get(face.id)


@register.simple_tag
def annotators_of(case: Case) -> list[User]:
    return list(selectors.members(case, ANNOTATING_ROLES))


@register.filter
def with_mentions(comment: Comment) -> SafeString:
    """Its text, escaped, with the members that it told marked."""
    html, done = SafeString(""), 0
    for start, end, _ in find_mentions(comment.text, comment.mentions):
        html += format_html(
            '{}<strong class="mention">{}</strong>', comment.text[done:start], comment.text[start:end]
        )
        done = end
    return html + escape(comment.text[done:])
