from frweb.sharing import services, visits
from tests.web.walking import ANYONE, EXAMINER, VIEWER, Address, row


@row
def share_link(rows):
    link, path = services.create_link(rows.owner, rows.viewable_recovery)
    link.token = path.partition("#")[2]
    return link


def bearer(rows):
    return {"Authorization": f"Bearer {visits.admit(rows.share_link.id, rows.share_link.token, '', {})[1]}"}


OF_A_VISIT = "It takes the pass of a visit, which was logged"
ADDRESSES = [
    Address("case-share-links", "GET", VIEWER, ["case"]),
    Address("api-share-links", "GET", VIEWER, ["case"]),
    Address("api-share", "POST", EXAMINER, ["viewable_recovery"]),
    Address("api-share-link", "DELETE", EXAMINER, ["share_link"]),
    Address("shared", "GET", ANYONE, ["share_link"]),
    Address("api-shared", "POST", ANYONE, ["share_link"], lambda rows: {"token": rows.share_link.token}),
    Address(
        "api-shared-file", "GET", ANYONE, ["share_link", visits.MODEL], headers=bearer, unlogged=OF_A_VISIT
    ),
]
