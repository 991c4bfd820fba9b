import re
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db.models import F
from django.test import Client

from frweb.accounts.models import LoginTry, User
from frweb.accounts.services import setup_path
from frweb.audit.models import Entry
from tests.web.logging_in import act, basic, use
from tests.web.running import PASSWORD

pytestmark = pytest.mark.django_db

NEW_ACCOUNT = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def admin(log_in):
    return log_in("admin", is_superuser=True)


def is_dead(link):
    return "no longer works" in Client().get(link, follow=True).text


def test_the_setup_link_makes_one_administrator(client):
    link = setup_path()
    assert client.post(link, NEW_ACCOUNT).url == "/"
    assert client.get("/users/").status_code == 200

    assert Client().post(link, NEW_ACCOUNT | {"username": "eve"}).status_code == 404
    assert [user.username for user in User.objects.all()] == ["ada"]


def test_a_forged_or_old_setup_link_makes_nobody(client, settings):
    assert client.post(setup_path().replace("once.", "once.1"), NEW_ACCOUNT).status_code == 404
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert client.post(setup_path(), NEW_ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_refused_and_the_link_survives(client):
    reply = client.post(setup_path(), NEW_ACCOUNT | {"password1": "password", "password2": "password"})
    assert "too common" in reply.text
    assert client.post(setup_path(), NEW_ACCOUNT).status_code == 302


def test_the_login_page_of_an_empty_install_does_not_give_the_link_away(client):
    page = client.get("/accounts/login/").text
    assert "no accounts yet" in page
    assert "/setup/" not in page


def test_a_new_user_chooses_a_password_once(log_in, client):
    link = (
        log_in("admin", is_superuser=True).post("/users/", {"username": "ben"}, follow=True).context["link"]
    )
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})

    assert User.objects.get(username="ben").check_password(PASSWORD)
    assert client.get("/").status_code == 200
    assert "no longer works" in Client().get(link, follow=True).text


def test_a_link_resets_a_password_and_ends_the_old_logins(admin, owner, client):
    earlier, link = (act(admin, owner.user, "link").context["link"] for _ in range(2))
    assert (is_dead(earlier), is_dead(link)) == (True, False)
    assert owner.get("/").status_code == 200

    assert use(link, "a different phrase").get("/").status_code == 200
    assert owner.get("/").status_code == 302
    assert client.get("/api/cases/", headers=basic(PASSWORD)).status_code == 403


def test_deactivation_ends_sessions_and_links_for_good(admin, owner, case, client):
    idle = Client()
    idle.force_login(owner.user)
    link = act(admin, owner.user, "link").context["link"]
    act(admin, owner.user, "deactivate")
    assert (owner.get("/").status_code, is_dead(link)) == (302, True)
    assert "is deactivated" in act(admin, owner.user, "link").text

    fresh = act(admin, owner.user, "reactivate").context["link"]
    assert (idle.get("/").status_code, is_dead(link)) == (302, True)
    assert client.get("/api/cases/", headers=basic(PASSWORD)).status_code == 403
    assert use(fresh).get(case.get_absolute_url()).status_code == 200


@pytest.mark.parametrize("action", ["deactivate", "role"])
def test_a_former_administrator_s_links_die(admin, owner, log_in, action):
    leaving = log_in("leaving", is_superuser=True)
    link = act(leaving, owner.user, "link").context["link"]
    assert not is_dead(link)
    act(admin, leaving.user, action)
    assert is_dead(link)


@pytest.mark.parametrize("action", ["deactivate", "role"])
def test_the_last_administrator_cannot_be_lost(admin, action):
    link = admin.post("/users/", {"username": "ben", "is_superuser": "on"}, follow=True).context["link"]
    assert "last administrator" in act(admin, admin.user, action).text  # ben cannot log in yet
    ben = use(link)
    act(admin, admin.user, action)
    assert "last administrator" in act(ben, User.objects.get(username="ben"), action).text
    assert [str(user) for user in User.objects.filter(is_superuser=True, is_active=True)] == ["ben"]


def test_account_events_are_logged_without_secrets(admin, client):
    link = admin.post("/users/", {"username": "ben"}, follow=True).context["link"]
    use(link).post("/accounts/logout/")
    for name, password in [("BEN", "wrong"), (PASSWORD, ""), (PASSWORD, "ben"), ("ben", PASSWORD)]:
        client.post("/accounts/login/", {"login": name, "password": password})
    log = admin.get("/api/log/")
    assert [entry["text"] for entry in reversed(log.json()["results"])] == [
        "Invited ben",
        "Chose a password at a one-time link",
        "Logged in",
        "Logged out",
        "Refused a login as ben",
        "Refused a login as an unknown user",
        "Logged in",
    ]
    assert not re.search(f"{PASSWORD}|{link.split('/')[-2]}", log.text)
    assert admin.get("/api/log/check/").json()["intact"]


def test_names_must_differ_by_more_than_case(log_in):
    assert "already exists" in log_in("admin", is_superuser=True).post("/users/", {"username": "ADMIN"}).text


def test_only_administrators_manage_users(owner):
    assert owner.post("/users/", {"username": "ben"}).status_code == 403
    assert owner.post(f"/users/{owner.user.id}/link/").status_code == 403
    assert User.objects.count() == 1


def test_changing_a_password_and_logging_out(owner):
    new = "a different phrase"
    owner.post("/accounts/password/", {"oldpassword": PASSWORD, "password1": new, "password2": new})
    owner.post("/accounts/logout/")
    assert owner.get("/").status_code == 302
    assert owner.post("/accounts/login/", {"login": "owner", "password": new}).url == "/"


def test_wrong_passwords_lock_the_login_page(owner, client):
    for _ in range(5):
        client.post("/accounts/login/", {"login": "owner", "password": "wrong"})
    assert "Too many failed" in client.post("/accounts/login/", {"login": "owner", "password": PASSWORD}).text


@pytest.mark.parametrize("name", ["owner", "nobody"])
def test_the_count_of_wrong_passwords_needs_no_cache_and_ends_by_itself(owner, client, name):
    for spelling in (name, name.upper(), name.title(), name, name):
        cache.clear()  # as in another process, or after a restart of Redis
        client.get("/api/cases/", headers=basic("wrong", spelling))
    assert {client.get("/api/cases/", headers=basic(PASSWORD, name)).status_code for _ in range(3)} == {429}
    assert Entry.objects.filter(text__endswith="too many wrong passwords").count() == 1

    LoginTry.objects.update(at=F("at") - timedelta(minutes=5))
    reply = client.get("/api/cases/", headers=basic(PASSWORD, name))
    assert reply.status_code == (200 if name == "owner" else 403)


def test_spellings_that_reach_one_account_share_its_count(log_in, client):
    log_in("iris")
    for spelling in ("iris", "IRIS", "\u0131ris", "iri\u017f", "ir\u0131s"):
        client.get("/api/cases/", headers=basic("wrong", spelling))
    assert client.get("/api/cases/", headers=basic(PASSWORD, "iris")).status_code == 429


def test_a_new_password_ends_the_wait(admin, owner, client):
    for _ in range(5):
        client.get("/api/cases/", headers=basic("wrong"))
    use(act(admin, owner.user, "link").context["link"])
    assert client.get("/api/cases/", headers=basic(PASSWORD)).status_code == 200


def test_a_name_that_no_database_can_hold_is_just_wrong(client):
    assert client.get("/api/cases/", headers=basic(PASSWORD, "own\0er")).status_code == 403


def test_scripts_log_in_under_the_same_limit(owner, client):
    assert {client.get("/api/cases/", headers=basic(PASSWORD)).status_code for _ in range(12)} == {200}
    assert {client.get("/api/cases/", headers=basic("wrong")).status_code for _ in range(5)} == {403}
    assert client.get("/api/cases/", headers=basic(PASSWORD)).status_code == 429


def test_a_session_cannot_write_without_the_csrf_token(owner):
    forger = Client(enforce_csrf_checks=True)
    forger.force_login(owner.user)
    reply = forger.post("/api/cases/", {"title": "Forged"}, content_type="application/json")
    assert reply.status_code == 403
    assert "CSRF" in reply.json()["detail"]


def test_a_user_gives_their_name_and_post_and_each_change_is_logged(owner):
    assert "/accounts/name/" in owner.get("/").text
    for post in ("Examiner", "Examiner", "", "x" * 101):
        reply = owner.post(
            "/accounts/name/", {"full_name": " Ada Quill ", "post": post, "is_superuser": "on"}
        )
    assert "at most 100 characters" in reply.text
    assert User.objects.values_list("full_name", "post", "is_superuser").get() == ("Ada Quill", "", False)
    last, first = Entry.objects.filter(action="account.name_changed")
    assert first.text == "Changed their full name and post"
    assert last.facts == {"post": {"from": "Examiner", "to": ""}}
