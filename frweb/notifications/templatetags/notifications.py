from django import template

from frweb.accounts.models import User
from frweb.notifications.selectors import unread

register = template.Library()


@register.simple_tag
def count_unread(user: User) -> int:
    return unread(user).count()
