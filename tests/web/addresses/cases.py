from frweb.accounts.models import User
from frweb.cases.models import Membership
from tests.web.walking import ANY_USER, EXAMINER, OWNER, VIEWER, Address, row


@row
def member(rows):
    return Membership.objects.create(case=rows.case, user=User.objects.create(username="extra"), role=VIEWER)


ADDRESSES = [
    Address("api-cases", "GET", ANY_USER),
    Address("api-cases", "POST", ANY_USER, data={"title": "Another"}),
    Address("api-case", "GET", VIEWER, ["case"]),
    Address("api-case", "PATCH", EXAMINER, ["case"], {"notes": "A note"}),
    Address("api-case", "PATCH", OWNER, ["case"], {"status": "closed"}),
    Address("api-members", "GET", VIEWER, ["case"]),
    Address("api-members", "POST", OWNER, ["case"], {"username": "stranger", "role": VIEWER}),
    Address("api-member", "PATCH", OWNER, ["member"], {"role": OWNER}),
    Address("api-member", "DELETE", OWNER, ["member"]),
]
