from frweb.accounts.models import User
from tests.web.running import PASSWORD
from tests.web.walking import ADMINISTRATOR, ANY_USER, ANYONE, Address, row

NEW_PASSWORD = {"oldpassword": PASSWORD, "password1": "another phrase", "password2": "another phrase"}


@row
def former_user(rows):
    return User.objects.create(username="former", is_active=False)


ADDRESSES = [
    Address("setup", "GET", ANYONE, ["token"]),
    Address("choose-password", "GET", ANYONE, ["user", "token"]),
    Address("account_login", "GET", ANYONE),
    Address("account_logout", "GET", ANYONE),
    Address(
        "account_login", "POST", ANYONE, data={"login": "viewer", "password": PASSWORD}, format="multipart"
    ),
    Address("account_change_password", "POST", ANY_USER, data=NEW_PASSWORD, format="multipart"),
    Address("account_inactive", "GET", ANYONE),
    Address("account_change_password", "GET", ANY_USER),
    Address("account-name", "GET", ANY_USER),
    Address("account-name", "POST", ANY_USER, data={"full_name": "Ada Quill"}, format="multipart"),
    Address("users", "GET", ADMINISTRATOR),
    Address("users", "POST", ADMINISTRATOR, data={"username": "new"}, format="multipart"),
    Address("password-link", "POST", ADMINISTRATOR, ["viewer"]),
    Address("deactivate-user", "POST", ADMINISTRATOR, ["viewer"]),
    Address("reactivate-user", "POST", ADMINISTRATOR, ["former_user"]),
    Address("user-role", "POST", ADMINISTRATOR, ["viewer"], {"administrator": "yes"}, "multipart"),
]
