"""allauth's OpenID Connect client, set up from FRWEB_OIDC_*: the code flow, with PKCE."""

from typing import Any

from allauth.socialaccount.models import SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import Http404, HttpRequest
from django.urls import reverse

from frweb.accounts.environment import is_protected
from frweb.accounts.identities import Identity
from frweb.accounts.selectors import single_sign_on

ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
MAX_SUBJECT_LENGTH = 191  # of allauth's column


class Handshake(OpenIDConnectOAuth2Adapter):
    def get_provider(self) -> "Provider":
        return provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return request.build_absolute_uri(reverse("sso-callback"))

    @property
    def openid_config(self) -> dict[str, Any]:
        found = super().openid_config
        if str(found.get("issuer")).rstrip("/") != single_sign_on().issuer:
            raise OAuth2Error(f"Its issuer is {found.get('issuer')}, which is not FRWEB_OIDC_ISSUER.")
        for name in ENDPOINTS:
            # An ID token is trusted because it comes straight from the provider, over TLS.
            if not is_protected(str(found.get(name))):
                raise OAuth2Error(f"Its {name} is not an https:// address.")
        return found

    def complete_login(
        self, request: HttpRequest, app: SocialApp, token: SocialToken, **kwargs: dict[str, Any]
    ) -> SocialLogin:
        if not kwargs["response"].get("id_token"):
            raise OAuth2Error("It sent no ID token.")
        return super().complete_login(request, app, token, **kwargs)


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Handshake

    def sociallogin_from_response(self, request: HttpRequest, response: dict[str, Any]) -> SocialLogin:
        subject = response["id_token"].get("sub")
        if not (
            isinstance(subject, str) and subject.isprintable() and 0 < len(subject) <= MAX_SUBJECT_LENGTH
        ):
            raise OAuth2Error(f"Its subject is not text of at most {MAX_SUBJECT_LENGTH} characters.")
        if response["userinfo"].get("sub") != subject:
            raise OAuth2Error("Its ID token and its user information name different people.")
        identity = Identity(subject, response["userinfo"] | response["id_token"])
        # allauth stores what it is given, and could look for an account by e-mail.
        login = super().sociallogin_from_response(request, {"sub": subject, "name": identity.login_name})
        login.identity, login.auth_time = identity, response["id_token"].get("auth_time")
        return login


def provider(request: HttpRequest) -> Provider:
    if not (chosen := settings.OIDC):
        raise Http404
    app = SocialApp(
        provider=Provider.id,
        provider_id=chosen.issuer,
        name=chosen.name,
        client_id=chosen.client_id,
        secret=chosen.client_secret,
        settings={
            "server_url": chosen.issuer,
            "scope": chosen.scopes,
            "oauth_pkce_enabled": True,
            "token_auth_method": chosen.auth_method,
        },
    )
    return Provider(request, app)
