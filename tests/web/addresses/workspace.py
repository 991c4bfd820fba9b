from tests.web.walking import ADMINISTRATOR, ANY_USER, OWNER, VIEWER, Address

ADDRESSES = [
    Address("home", "GET", ANY_USER),
    Address("api-sample-case", "POST", ANY_USER),
    Address("case", "GET", VIEWER, ["case"]),
    Address("case-settings", "GET", VIEWER, ["case"]),
    Address("case-timeline", "GET", VIEWER, ["case"]),
    Address("case-log", "GET", VIEWER, ["case"]),
    Address("api-case-log", "GET", VIEWER, ["case"]),
    Address("api-case-log-check", "GET", VIEWER, ["case"]),
    Address("api-case-log-export", "GET", VIEWER, ["case"]),
    Address("api-log-erase", "POST", OWNER, ["case", 1], {"reason": "Names the wrong person"}),
    Address("site-log", "GET", ADMINISTRATOR),
    Address("api-site-log", "GET", ADMINISTRATOR),
    Address("api-site-log-check", "GET", ADMINISTRATOR),
    Address("api-site-log-export", "GET", ADMINISTRATOR),
]
