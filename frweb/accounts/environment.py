"""The variables that govern logging in. A slip stops the server, since it could leave a door open."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from frweb.core.errors import RefusedError

PREFIX = "FRWEB_OIDC_"
REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
OPTIONAL = ("NAME", "SCOPES", "GROUP", "GROUPS_CLAIM", "JOIN", "ONLY", "AUTH_METHOD")
AUTH_METHODS = ("client_secret_basic", "client_secret_post")
MAX_ISSUER_LENGTH = 200  # of allauth's column


@dataclass(frozen=True)
class SingleSignOn:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: tuple[str, ...]
    group: str
    groups_claim: str
    may_join: bool
    is_only_way: bool
    auth_method: str
    """How the secret goes to the provider. Empty for the way that the provider lists."""


def switch(environment: Mapping[str, str], name: str) -> bool:
    given = environment.get(name, "").strip()
    if given not in ("", "0", "1"):
        raise RefusedError(f"{name} must be 1 or 0, and is “{given}”.")
    return given == "1"


def single_sign_on(environment: Mapping[str, str]) -> SingleSignOn | None:
    given = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(PREFIX) and value.strip()
    }
    known = REQUIRED + OPTIONAL
    if unknown := sorted(given.keys() - set(known)):
        raise RefusedError(
            f"{PREFIX}{unknown[0]} is unknown. After {PREFIX} comes one of {', '.join(known)}."
        )
    may_join, is_only_way = switch(environment, f"{PREFIX}JOIN"), switch(environment, f"{PREFIX}ONLY")
    if not (may_join or is_only_way or given.keys() & {*REQUIRED, "GROUP"}):
        return None
    if missing := [PREFIX + name for name in REQUIRED if name not in given]:
        raise RefusedError(f"Single sign-on also needs {' and '.join(missing)}.")
    if may_join and "GROUP" not in given:
        raise RefusedError(f"{PREFIX}JOIN needs {PREFIX}GROUP, or all whom the provider knows could join.")
    issuer = given["ISSUER"].removesuffix("/.well-known/openid-configuration").rstrip("/")
    if not is_protected(issuer) or len(issuer) > MAX_ISSUER_LENGTH:
        raise RefusedError(
            f"{PREFIX}ISSUER must be an https:// address of at most {MAX_ISSUER_LENGTH} characters, "
            "such as https://login.example.org/realms/staff."
        )
    if (auth_method := given.get("AUTH_METHOD", "")) not in ("", *AUTH_METHODS):
        raise RefusedError(f"{PREFIX}AUTH_METHOD must be {' or '.join(AUTH_METHODS)}.")
    return SingleSignOn(
        issuer=issuer,
        client_id=given["CLIENT_ID"],
        client_secret=given["CLIENT_SECRET"],
        name=given.get("NAME", "single sign-on"),
        scopes=("openid", *given.get("SCOPES", "profile").replace(",", " ").split()),
        group=given.get("GROUP", ""),
        groups_claim=given.get("GROUPS_CLAIM", "groups"),
        may_join=may_join,
        is_only_way=is_only_way,
        auth_method=auth_method,
    )


def is_protected(address: str) -> bool:
    """Whether what is sent there crosses no network in the clear."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    if parts.hostname in ("127.0.0.1", "::1", "localhost"):
        return parts.scheme in ("http", "https")
    return parts.scheme == "https" and bool(parts.hostname)
