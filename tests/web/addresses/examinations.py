from frweb.examinations import verifying
from tests.web.examining import add_face, conclude, fill, start
from tests.web.walking import ANY_USER, EXAMINER, OWNER, VERIFIER, VIEWER, Address, row


@row
def examination(rows):
    return conclude(rows.owner, start(rows.owner, rows.case))


@row
def verification(rows):
    """Open, and ready to sign."""
    assigned = verifying.assign(rows.owner, rows.examination, VERIFIER, accept_not_blind=True)
    return fill(rows.verifier, assigned)


def own_draft(rows):
    """The caller's, or the owner's if the caller may have none."""
    author = rows.caller if rows.caller.username in (EXAMINER, OWNER) else rows.owner
    return fill(author, start(author, rows.case))


def two_faces(rows):
    return {"questioned": add_face(rows.case).id, "reference": add_face(rows.case).id}


REASON = {"reason": "On leave"}
ADDRESSES = [
    Address("case-examinations", "GET", VIEWER, ["case"]),
    Address("new-examination", "GET", EXAMINER, ["case"]),
    Address("examination", "GET", VIEWER, ["examination"]),
    Address("verifications", "GET", ANY_USER),
    Address("verification", "GET", VERIFIER, ["verification"]),
    Address("api-examinations", "GET", VIEWER, ["case"]),
    Address("api-examinations", "POST", EXAMINER, ["case"], two_faces),
    Address("api-examination", "GET", VIEWER, ["examination"]),
    Address("api-examination", "PATCH", EXAMINER, [own_draft], {"version": 2, "reasoning": "The scar"}),
    Address("api-sign-examination", "POST", EXAMINER, [own_draft], {"version": 2}),
    Address("api-abandon-examination", "POST", EXAMINER, [own_draft], REASON),
    Address("api-exposure", "GET", EXAMINER, ["examination"], {"verifier": "stranger"}),
    Address(
        "api-assign-verifier",
        "POST",
        EXAMINER,
        ["examination"],
        {"verifier": "stranger", "accept_not_blind": True},
    ),
    Address("api-withdraw-verification", "POST", EXAMINER, ["verification"], REASON),
    Address("api-verifications", "GET", ANY_USER),
    Address("api-verification", "GET", VERIFIER, ["verification"]),
    Address("api-verification", "PATCH", VERIFIER, ["verification"], {"version": 2, "reasoning": "The scar"}),
    Address("api-sign-verification", "POST", VERIFIER, ["verification"], {"version": 2}),
    Address("api-decline-verification", "POST", VERIFIER, ["verification"], REASON),
]
