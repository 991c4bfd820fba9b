from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db.models import F
from django.test import Client

from frweb.accounts import services, tokens
from frweb.accounts.models import LoginTry
from frweb.audit.models import Entry
from tests.web.logging_in import act, basic, code, give_second_factor, is_in, leave_idle, use
from tests.web.running import PASSWORD

CODE_PAGE, SET_UP, REMOVE = (
    "/accounts/login/code/",
    "/accounts/second-factor/",
    "/accounts/second-factor/remove/",
)


@pytest.fixture
def admin(log_in):
    return log_in("admin", is_superuser=True)


@pytest.fixture
def recovery_codes(owner):
    return give_second_factor(owner.user)


def past_the_password():
    client = Client()
    client.post("/accounts/login/", {"login": "owner", "password": PASSWORD, "next": "/galleries/"})
    return client


def opens(typed):
    client = past_the_password()
    client.post(CODE_PAGE, {"code": typed})
    return is_in(client)


def logged():
    return list(Entry.objects.order_by("number").values_list("text", flat=True))


def test_setting_up_and_logging_in(owner):
    elsewhere = past_the_password()
    page = owner.get(SET_UP)
    key = page.context["key"]
    assert owner.get(SET_UP).context["key"] == key
    assert f"otpauth://totp/owner?secret={key.replace(' ', '')}&issuer=frweb" == page.context["totp_url"]
    assert "is wrong" in owner.post(SET_UP, {"code": code(key, steps_ahead=5)}).text
    assert is_in(elsewhere)

    first = code(key)
    shown = owner.post(SET_UP, {"code": first}, follow=True).context["unused_codes"]
    assert (len(set(shown)), is_in(owner), is_in(elsewhere)) == (10, True, False)
    assert shown[0][:5] + "-" not in owner.get("/accounts/recovery-codes/").text
    assert not opens(first)

    client, second = past_the_password(), code(key, steps_ahead=1)
    assert not is_in(client)
    assert client.post(CODE_PAGE, {"code": f"{second[:3]} {second[3:]}"}).url == "/galleries/"
    assert is_in(client)
    assert logged()[1:] == ["Set up a second factor", "Refused a login as owner: a wrong code", "Logged in"]
    assert Entry.objects.first().facts == {
        "address": "127.0.0.1",
        "means": "a password",
        "second_factor": True,
    }


def test_a_code_works_once_whatever_the_cache_remembers(recovery_codes):
    for each in (code(), recovery_codes[0]):
        assert opens(each)
        cache.clear()
        assert not opens(f"{each[:3]}-{each[3:]}")
    assert Entry.objects.get(action="account.recovery_code_used").facts == {"left": 9}


def test_the_code_page_cannot_be_skipped_or_broken_but_can_be_left(recovery_codes):
    assert Client().post(CODE_PAGE, {"code": code()}).url == "/accounts/login/"
    client = past_the_password()
    for form in ({}, {"code": ""}, {"code": "--"}, {"code": "١٢٣٤٥٦"}, {"credential": "{}"}):
        assert client.post(CODE_PAGE, form, follow=True).status_code == 200
    assert not is_in(client)
    assert "Username" in client.post("/accounts/logout/", follow=True).text


def test_guesses_at_a_code_are_limited_in_five_minutes_and_in_a_day(recovery_codes):
    for _ in range(6):
        LoginTry.objects.update(at=F("at") - timedelta(minutes=6))
        client = past_the_password()  # which must not clear the count
        for _ in range(5):
            cache.clear()
            assert "is wrong" in client.post(CODE_PAGE, {"code": "0"}).text
        assert "Too many wrong codes" in client.post(CODE_PAGE, {"code": code()}).text
    LoginTry.objects.update(at=F("at") - timedelta(hours=1))
    assert "tomorrow" in client.post(CODE_PAGE, {"code": code()}).text
    LoginTry.objects.update(at=F("at") - timedelta(days=1))
    assert opens(code())


def test_a_script_needs_a_token(owner, recovery_codes, client):
    reply = client.get("/api/cases/", headers=basic(PASSWORD))
    assert (reply.status_code, "API tokens" in reply.json()["detail"]) == (403, True)
    assert "a script sent a password" in logged()[-1]
    secret = tokens.create(owner.user, "Import", ["cases:read"], 1)[1]
    assert client.get("/api/cases/", headers={"Authorization": f"Bearer {secret}"}).status_code == 200


def test_a_one_time_link_still_asks_for_the_code(admin, owner, recovery_codes):
    client = use(act(admin, owner.user, "link").context["link"])
    assert not is_in(client)
    client.post(CODE_PAGE, {"code": code()})
    assert is_in(client)


def test_deactivation_stops_a_login_that_is_half_done(admin, owner, recovery_codes):
    client = past_the_password()
    act(admin, owner.user, "deactivate")
    assert client.post(CODE_PAGE, {"code": code()}).url == "/accounts/login/"


def test_an_idle_login_needs_a_code_and_not_the_password_to_change_anything(owner, recovery_codes):
    leave_idle(owner)
    owner.post("/accounts/confirm/password/", {"password": PASSWORD})
    for path in ("/accounts/tokens/new/", "/accounts/recovery-codes/new/", "/accounts/oidc/link/", REMOVE):
        asking = owner.post(path).url
        assert asking.startswith("/accounts/confirm/code/")
    assert not is_in(past_the_password())

    owner.post(asking, {"code": code()})
    assert "Removed their second factor" in logged()
    assert is_in(past_the_password())


def test_new_recovery_codes_end_the_old(owner, recovery_codes):
    new = owner.post("/accounts/recovery-codes/new/", {"go": ""}, follow=True).context["unused_codes"]
    assert (opens(recovery_codes[0]), opens(new[0])) == (False, True)
    assert "Made new recovery codes" in logged()


def test_an_administrator_resets_another_s_second_factor_but_not_their_own(admin, owner, recovery_codes):
    act(admin, owner.user, "second-factor")
    assert (is_in(owner), is_in(past_the_password())) == (False, True)
    assert Entry.objects.get(action="account.second_factor_removed").actor_name == "admin"
    give_second_factor(admin.user)
    assert "Remove your own" in act(admin, admin.user, "second-factor").text


@pytest.mark.parametrize("with_second_factor", [False, True])
def test_the_operator_s_rescue_keeps_the_second_factor_unless_told(owner, recovery_codes, with_second_factor):
    services.rescue(owner.user, PASSWORD, with_second_factor)
    assert is_in(past_the_password()) == with_second_factor


def test_a_site_that_requires_one_opens_nothing_else(owner, case, settings, client):
    settings.REQUIRE_TOTP = True
    for path in ("/", case.get_absolute_url(), "/accounts/tokens/new/", "/accounts/password/"):
        assert owner.get(path).url == SET_UP
    assert "requires a second factor" in owner.get("/api/cases/").json()["detail"]
    assert client.get("/api/cases/", headers=basic(PASSWORD)).status_code == 403

    leave_idle(owner)
    page = owner.post(owner.get(SET_UP).url, {"password": PASSWORD}, follow=True)
    owner.post(SET_UP, {"code": code(page.context["key"])})
    assert is_in(owner)
    owner.post(REMOVE)
    assert not is_in(owner)


def test_a_wrong_code_is_not_left_in_the_box(owner, client):
    give_second_factor(owner.user)
    prompt = client.post("/accounts/login/", {"login": "owner", "password": PASSWORD}).url
    box = str(client.post(prompt, {"code": "1234567"}).context["form"]["code"])
    assert ('type="text"' in box, "1234567" in box) == (True, False)
