from tests.web.walking import VIEWER, Address

ADDRESSES = [Address("case-tasks", "GET", VIEWER, ["case"])]
