from tests.web.walking import ADMINISTRATOR, ANY_USER, ANYONE, Address

ADDRESSES = [
    Address("setup", "GET", ANYONE, ["token"]),
    Address("choose-password", "GET", ANYONE, ["user", "token"]),
    Address("account_login", "GET", ANYONE),
    Address("account_logout", "GET", ANYONE),
    Address("account_inactive", "GET", ANYONE),
    Address("account_change_password", "GET", ANY_USER),
    Address("users", "GET", ADMINISTRATOR),
    Address("users", "POST", ADMINISTRATOR, data={"username": "new"}, format="multipart"),
    Address("password-link", "POST", ADMINISTRATOR, ["viewer"]),
]
