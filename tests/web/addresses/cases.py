from frweb.accounts.models import User
from frweb.cases.models import Membership
from frweb.cases.retention import place_hold
from tests.web.walking import ANY_USER, EXAMINER, OWNER, VIEWER, Address, row


@row
def member(rows):
    return Membership.objects.create(case=rows.case, user=User.objects.create(username="extra"), role=VIEWER)


def hold(rows):
    place_hold(rows.owner, rows.case, "An appeal")


ADDRESSES = [
    Address("api-cases", "GET", ANY_USER),
    Address("api-cases", "POST", ANY_USER, data={"title": "Another"}),
    Address("api-case", "GET", VIEWER, ["case"]),
    Address("api-case", "PATCH", EXAMINER, ["case"], {"notes": "A note"}),
    Address("api-case", "PATCH", OWNER, ["case"], {"status": "closed"}),
    Address("api-case", "PATCH", OWNER, ["case"], {"retain_until": "2040-01-31"}),
    Address("api-case-hold", "POST", OWNER, ["case"], {"reason": "An appeal"}),
    Address("api-case-hold-lift", "POST", OWNER, ["case"], {"reason": "The appeal has ended"}, before=hold),
    Address("api-members", "GET", VIEWER, ["case"]),
    Address("api-members", "POST", OWNER, ["case"], {"username": "stranger", "role": VIEWER}),
    Address("api-member", "PATCH", OWNER, ["member"], {"role": OWNER}),
    Address("api-member", "DELETE", OWNER, ["member"]),
]
