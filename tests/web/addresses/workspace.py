from tests.web.walking import ANY_USER, VIEWER, Address

ADDRESSES = [
    Address("home", "GET", ANY_USER),
    Address("api-sample-case", "POST", ANY_USER),
    Address("case", "GET", VIEWER, ["case"]),
    Address("case-settings", "GET", VIEWER, ["case"]),
]
