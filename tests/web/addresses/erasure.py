from datetime import date

from frweb.accounts.models import User
from frweb.cases.services import create_case
from tests.web.addresses.galleries import MANAGER
from tests.web.walking import ADMINISTRATOR, OWNER, Address, row


@row
def ownerless_case(rows):
    """Past its date."""
    gone = User.objects.create(username="retired", is_active=False)
    return create_case(gone, "Forgotten", retain_until=date(2020, 1, 1))


def by_reference(rows):
    return {"reason": "order", "reference": rows.case.reference}


def by_number(rows):
    return {"reason": "request", "number": rows.enrolled.number}


def by_code(rows):
    return {"reason": "retention", "code": rows.ownerless_case.code}


ADDRESSES = [
    Address("erase-case", "GET", OWNER, ["case"]),
    Address("api-case-erasure", "GET", OWNER, ["case"]),
    Address("api-case-erasure", "POST", OWNER, ["case"], by_reference),
    Address("erase-face", "GET", OWNER, ["reviewed_face"]),
    Address("api-face-erasure", "GET", OWNER, ["reviewed_face"]),
    Address("api-face-erasure", "POST", OWNER, ["reviewed_face"], by_reference),
    Address("erase-enrolled", "GET", MANAGER, ["enrolled"]),
    Address("api-enrolled-erasure", "GET", MANAGER, ["enrolled"]),
    Address("api-enrolled-erasure", "POST", MANAGER, ["enrolled"], by_number),
    Address("retention", "GET", ADMINISTRATOR),
    Address("api-overdue", "GET", ADMINISTRATOR),
    Address(
        "api-overdue-extension", "POST", ADMINISTRATOR, ["ownerless_case"], {"retain_until": "2999-01-01"}
    ),
    Address("api-overdue-erasure", "POST", ADMINISTRATOR, ["ownerless_case"], by_code),
]
