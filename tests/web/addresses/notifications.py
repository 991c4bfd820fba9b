from frweb.notifications.models import Notification
from tests.web.walking import ANY_USER, VIEWER, Address

PRIVATE = "What a user has read is no part of a case"


def notification(rows):
    return Notification.objects.create(user=rows.caller, actor=rows.owner, case_id=rows.case.id, url="/")


ADDRESSES = [
    Address("notifications", "GET", ANY_USER),
    Address("notification", "GET", VIEWER, [notification]),
    Address("api-notifications", "GET", ANY_USER),
    Address("api-notification", "PATCH", VIEWER, [notification], {"is_read": True}, unlogged=PRIVATE),
    Address("api-unread", "GET", ANY_USER),
    Address("api-unread", "DELETE", ANY_USER, unlogged=PRIVATE),
]
