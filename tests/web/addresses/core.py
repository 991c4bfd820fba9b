from tests.web.walking import ANY_USER, ANYONE, Address

ADDRESSES = [
    Address("health", "GET", ANYONE),
    Address("api-page", "GET", ANY_USER),
    Address("api-schema", "OPTIONS", ANY_USER),  # test_project.py builds the schema, which is slow
]
