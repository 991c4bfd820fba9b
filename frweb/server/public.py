"""Serving other computers. waitress has no TLS, so they come through one HTTPS proxy, and no other way."""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.http.request import split_domain_port

from frweb.core.errors import RefusedError
from frweb.core.middleware import Responder

EXAMPLE = "https://faces.example.org"
LOOPBACK = {4: "127.0.0.1", 6: "::1"}


def parse(given: str) -> str:
    """FRWEB_PUBLIC_URL as a browser writes its origin, or "" if it is not set."""
    if not (given := given.strip()):
        return ""
    scheme, _, place = given.lower().removesuffix("/").partition("://")
    if scheme != "https":
        raise RefusedError(f"FRWEB_PUBLIC_URL must start with https://, as in {EXAMPLE}.")
    host, port = split_domain_port(place)
    if not host or host.startswith(".") or not 0 < int(port or 443) < 65536:
        raise RefusedError(
            f"FRWEB_PUBLIC_URL must be a host name in ASCII, with a port at most, as in {EXAMPLE}:8443. "
            "frweb cannot be served under a path."
        )
    return f"https://{place.removesuffix(':443')}"


def host_name(public_url: str) -> str:
    return split_domain_port(urlsplit(public_url).netloc)[0]


def route(public_url: str, host: str, proxy: str | None) -> tuple[str, str | None]:
    """The address to listen on, and that of the proxy whose word on a request is taken."""
    listening = _address("--host", host)
    if not public_url:
        if str(listening) != LOOPBACK[4] or proxy:
            raise RefusedError(
                "Passwords and faces must not cross a network as plain HTTP. To use --host or --proxy, put "
                f"an HTTPS proxy in front, and set FRWEB_PUBLIC_URL to its address, such as {EXAMPLE}."
            )
        return str(listening), None
    if proxy is None:  # the address from which a proxy on this computer connects
        is_local = listening.is_loopback or listening.is_unspecified
        return str(listening), LOOPBACK[listening.version] if is_local else str(listening)
    return str(listening), str(_address("--proxy", proxy))


def _address(option: str, given: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address(LOOPBACK[4] if given == "localhost" else given)
    except ValueError as error:
        raise RefusedError(f"{option} takes one IP address, and “{given}” is not one.") from error


def through_the_proxy_alone(get_response: Responder) -> Responder:
    if not settings.PUBLIC_URL:
        raise MiddlewareNotUsed
    refusal = (
        f"frweb is at {settings.PUBLIC_URL}/\n\n"
        "If that is where you are, its proxy must send X-Forwarded-Proto: https and X-Forwarded-For, "
        "from the address that `frweb serve` printed. --proxy changes that address.\n"
    )

    def respond(request: HttpRequest) -> HttpResponse:
        if request.is_secure() and "X-Forwarded-For" in request.headers:
            request.get_host()  # refuses a name that is not allowed
            # Links and the CSRF check then use the public address, whatever port the proxy passed on.
            request.META["HTTP_HOST"] = urlsplit(settings.PUBLIC_URL).netloc
        elif request.path != "/healthz":
            return HttpResponseForbidden(refusal, content_type="text/plain")
        return get_response(request)

    return respond
