"""The whole flow, against a provider on loopback."""

import time
from datetime import timedelta
from unittest import mock

import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.db.models import F
from django.test import Client
from django.urls import reverse

from frweb.accounts import environment, oidc, services
from frweb.accounts.models import User
from frweb.audit.models import Entry
from frweb.core.errors import RefusedError
from tests.web.logging_in import (
    AUTH_TIME,
    act,
    basic,
    code,
    give_second_factor,
    is_in,
    leave_idle,
    running_provider,
    use,
)
from tests.web.running import PASSWORD

pytestmark = pytest.mark.django_db

LOG_IN, LINK, NEW_TOKEN = "/accounts/oidc/", "/accounts/oidc/link/", "/accounts/tokens/new/"


@pytest.fixture(scope="module")
def provider():
    with running_provider() as provider:
        provider.know("1001", preferred_username="ada", name="Ada Quill", groups=["staff", "faces"])
        provider.know("1002", preferred_username="OWNER", email="owner@example.org", groups="faces")
        provider.know("1003", preferred_username="cy", groups="not-faces")
        provider.know("1004", preferred_username="<b>\0 no name", groups=["faces"])
        yield provider


@pytest.fixture(autouse=True)
def configure(provider, settings):
    def configure(**given):
        given = {f"FRWEB_OIDC_{name}": value for name, value in given.items()}
        settings.OIDC = environment.single_sign_on(provider.environment | given)

    configure()
    return configure


@pytest.fixture
def go(provider):
    """Presses a button that leads to the provider, logs in there, and returns the reply to the way back."""
    return lambda client, path, subject, **form: client.get(
        provider.answer(client.post(path, form), sub=subject)
    )


@pytest.fixture
def gets_in(go):
    def gets_in(subject):
        go(client := Client(), LOG_IN, subject)
        return is_in(client)

    return gets_in


@pytest.fixture
def admin(log_in):
    return log_in("admin", is_superuser=True)


@pytest.fixture
def ada(admin, go):
    """She was invited, and chose single sign-on."""
    link, client = admin.post("/users/", {"username": "quill"}, follow=True).context["link"], Client()
    go(client, client.get(link).url, "1001", sso="")
    client.user, client.link = User.objects.get(username="quill"), link
    return client


def last_logged():
    return Entry.objects.first()


def test_an_invitation_is_redeemed_once_and_then_single_sign_on_logs_in(ada, go, client):
    assert is_in(ada)
    assert "no longer works" in client.get(ada.link, follow=True).text
    assert go(client, LOG_IN, "1001", next="/galleries/").url == "/galleries/"
    assert (last_logged().actor_name, last_logged().facts["means"]) == ("quill", "single sign-on")
    assert client.cookies["frweb_session"]["max-age"] == ""
    assert client.get("/accounts/password/").url == "/accounts/security/"
    assert go(Client(), LOG_IN, "1001", next="https://elsewhere.example/").url == "/"
    assert SocialAccount.objects.get().extra_data == {"sub": "1001", "name": "ada"}
    assert not SocialToken.objects.exists()


def test_the_way_there_uses_pkce_and_loosens_no_policy(client):
    assert "form-action 'self';" in client.get("/accounts/login/")["Content-Security-Policy"] + ";"
    leaving = client.post(LOG_IN)
    assert (leaving.status_code, "code_challenge_method=S256" in leaving["Refresh"]) == (200, True)


@pytest.mark.parametrize("joining", [{}, {"GROUP": "faces", "JOIN": "1"}])
def test_the_same_name_and_e_mail_take_over_nothing(log_in, go, client, configure, joining):
    configure(SCOPES="profile email", **joining)
    log_in("owner", email="owner@example.org")
    assert (go(client, LOG_IN, "1002").status_code, is_in(client)) == (403, False)
    assert (User.objects.count(), SocialAccount.objects.count()) == (1, 0)
    assert (last_logged().action, last_logged().facts["subject"]) == ("account.login_refused", "1002")


def test_another_issuer_s_subject_is_another_person(ada, gets_in):
    SocialAccount.objects.update(provider="https://former.example.org")
    assert not gets_in("1001")


def test_a_user_links_and_unlinks_their_own_account(owner, log_in, go, gets_in):
    go(owner, LINK, "1001")
    assert gets_in("1001")
    assert "linked to another account" in go(log_in("other"), LINK, "1001").text
    assert "linked already" in go(owner, LINK, "1002").text
    owner.post("/accounts/oidc/unlink/")
    assert (last_logged().action, gets_in("1001")) == ("account.sso_unlinked", False)


def test_linking_goes_on_after_an_idle_login_is_confirmed(owner, go, gets_in):
    leave_idle(owner)
    go(owner, owner.post(LINK).url, "1001", password=PASSWORD)
    assert gets_in("1001")


def test_the_only_way_in_cannot_be_unlinked(ada):
    assert "only way in" in ada.post("/accounts/oidc/unlink/", follow=True).text


def test_a_link_that_dies_on_the_way_or_meets_a_taken_identity_changes_nothing(
    ada, admin, owner, provider, go
):
    client = Client()
    page = client.get(act(admin, owner.user, "link").context["link"]).url
    assert go(client, page, "1001", sso="").status_code == 403
    leaving = client.post(page, {"sso": ""})
    act(admin, owner.user, "link")
    assert "used or replaced" in client.get(provider.answer(leaving, sub="1002")).text
    assert (is_in(owner), SocialAccount.objects.count()) == (True, 1)


def test_a_new_link_shuts_out_whoever_was_linked(ada, admin, gets_in):
    assert is_in(use(act(admin, ada.user, "link").context["link"]))
    assert (is_in(ada), gets_in("1001")) == (False, False)


def test_a_required_group_keeps_out_but_lets_nobody_in(owner, go, gets_in, configure):
    go(owner, LINK, "1003")
    configure(GROUP="faces")
    assert (gets_in("1001"), gets_in("1003")) == (False, False)
    configure(GROUP="not-faces", GROUPS_CLAIM="roles")
    assert (gets_in("1003"), "no “roles” claim" in last_logged().text) == (False, True)
    configure(GROUP="not-faces")
    assert gets_in("1003")


def test_members_of_the_group_join_as_ordinary_users_and_stay_out_once_deactivated(admin, gets_in, configure):
    configure(GROUP="faces", JOIN="1")
    assert [gets_in(subject) for subject in ("1001", "1001", "1003", "1004")] == [True, True, False, False]
    joined = User.objects.exclude(username="admin").get()
    assert (joined.username, joined.full_name, joined.is_superuser) == ("ada", "Ada Quill", False)
    act(admin, joined, "deactivate")
    assert (gets_in("1001"), "deactivated" in last_logged().text) == (False, True)
    assert User.objects.count() == 2


def test_nobody_joins_before_the_first_administrator(gets_in, configure):
    configure(GROUP="faces", JOIN="1")
    assert (gets_in("1001"), services.needs_setup()) == (False, True)


def test_a_second_factor_is_still_asked_for(ada, go, client, settings):
    settings.REQUIRE_TOTP = True
    assert not is_in(ada)
    give_second_factor(ada.user)
    asking = go(client, LOG_IN, "1001").url
    assert not is_in(client)
    client.post(asking, {"code": code()})
    assert is_in(client)

    leave_idle(client)
    go(client, "/accounts/confirm/oidc/", "1001")
    assert client.get(NEW_TOKEN).url.startswith("/accounts/confirm/code/")


def test_a_user_with_no_password_confirms_at_the_provider(ada, go):
    leave_idle(ada)
    asking = ada.get(NEW_TOKEN).url
    assert "Harbour ID" in ada.get(asking).text
    assert go(ada, asking, "1002").status_code == 403
    assert ada.get(NEW_TOKEN).status_code == 302
    assert ada.get(go(ada, asking, "1001").url).context["form"].offered


def test_with_passwords_off_the_operator_still_has_a_way_in(ada, admin, go, gets_in, configure):
    def password_opens():
        (client := Client()).post("/accounts/login/", {"login": "admin", "password": PASSWORD})
        return is_in(client) and client

    configure(ONLY="1")
    assert not password_opens()
    assert "API tokens" in Client().get("/api/cases/", headers=basic(PASSWORD, "admin")).text
    assert not is_in(use(admin.post("/users/", {"username": "ben"}, follow=True).context["link"]))

    services.rescue(admin.user, PASSWORD, False)
    go(rescued := password_opens(), LINK, "1002")
    User.objects.update(rescued_at=F("rescued_at") - timedelta(hours=1))
    assert (password_opens(), gets_in("1002")) == (False, True)

    assert "last administrator" in act(rescued, admin.user, "role").text
    act(rescued, ada.user, "role", administrator="yes")
    assert "last administrator" not in act(rescued, admin.user, "role").text


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(ada, provider, client):
    back = provider.answer(client.post(LOG_IN), sub="1001")
    assert Client().get(back).status_code == 400
    assert [client.get(back).status_code for _ in range(2)] == [302, 400]


def test_a_denial_or_a_wrong_code_logs_nobody_in(ada, provider, client):
    assert "cancelled" in client.get(provider.answer(client.post(LOG_IN), action="deny")).text
    back = provider.answer(client.post(LOG_IN), sub="1001")
    assert (client.get(back.replace("code=", "code=x")).status_code, is_in(client)) == (502, False)
    assert "invalid_grant" in last_logged().facts["error"]


def test_user_information_about_someone_else_is_refused(ada, gets_in, monkeypatch):
    monkeypatch.setattr(oidc.Handshake, "_fetch_user_info", lambda *_: {"sub": "1001"})
    assert not gets_in("1002")
    assert "different people" in last_logged().facts["error"]


def test_a_provider_that_is_down_gets_a_page_and_a_log_entry(client, configure):
    with running_provider() as stopped:
        configure(ISSUER=stopped.issuer)
        back = stopped.answer(client.post(LOG_IN), sub="1001")
    assert (client.get(back).status_code, client.post(LOG_IN).status_code) == (502, 502)
    assert "Connection" in last_logged().facts["error"]
    assert client.get("/accounts/login/").status_code == 200


def test_without_the_variables_there_is_no_single_sign_on(client, settings):
    settings.OIDC = environment.single_sign_on({"FRWEB_OIDC_ISSUER": "", "FRWEB_OIDC_ONLY": "0"})
    assert LOG_IN not in client.get("/accounts/login/").text
    assert client.post(LOG_IN).status_code == client.get("/accounts/oidc/callback/").status_code == 404


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"ISSUER": "http://login.example.org"}, "https://"),
        ({"CLIENT_SECRET": " "}, "needs FRWEB_OIDC_CLIENT_SECRET"),
        ({"JOIN": "1"}, "needs FRWEB_OIDC_GROUP"),
        ({"GROUPS": "faces"}, "FRWEB_OIDC_GROUPS is unknown"),
        ({"ONLY": "true"}, "must be 1 or 0"),
    ],
)
def test_a_slip_in_the_variables_is_named(configure, given, cause):
    with pytest.raises(RefusedError, match=cause):
        configure(**given)


def test_confirming_needs_a_login_that_the_provider_dates_to_now(ada, go):
    leave_idle(ada)
    path = reverse("sso-confirm")
    assert "max_age=0" in ada.post(path)["Refresh"]
    with mock.patch(AUTH_TIME, return_value=int(time.time()) - 3600):
        assert go(ada, path, "1001").status_code == 403
    assert ada.get(NEW_TOKEN).status_code == 302


@pytest.mark.parametrize(
    ("method", "is_basic"), [("client_secret_basic", True), ("client_secret_post", False)]
)
def test_the_way_to_send_the_secret_can_be_chosen(configure, rf, method, is_basic):
    configure(AUTH_METHOD=method)
    assert oidc.provider(request := rf.get("/")).get_oauth2_adapter(request).basic_auth == is_basic
    with pytest.raises(RefusedError, match="AUTH_METHOD must be"):
        configure(AUTH_METHOD="private_key_jwt")


def test_reloading_the_page_of_a_new_link_keeps_that_link(admin, log_in):
    shown = act(admin, log_in("bo").user, "link")
    assert admin.get(shown.request["PATH_INFO"]).context["link"] == shown.context["link"]
    assert is_in(use(shown.context["link"]))
    assert admin.get(shown.request["PATH_INFO"]).url == "/users/"
