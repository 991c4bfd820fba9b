from datetime import timedelta

import pytest
from django.utils import timezone

from frweb.accounts.models import User
from frweb.audit.models import Entry
from frweb.cases import retention
from frweb.cases.models import Case
from frweb.cases.services import create_case
from tests.web.team.working import news, post


def day(shift):
    return (timezone.now().date() + timedelta(days=shift)).isoformat()


@pytest.fixture
def administrator(log_in):
    return log_in("root", is_superuser=True)


@pytest.fixture
def keep_until(owner, case):
    return lambda date: owner.patch(f"/api/cases/{case.id}/", {"retain_until": date}, format="json").json()


def test_a_case_is_due_after_its_last_day_and_each_date_is_told_once(owner, case, administrator, keep_until):
    owner.patch(f"/api/cases/{case.id}/", {"status": "closed"}, format="json")
    assert not keep_until(day(0))["is_due"]
    retention.remind()
    assert (news(owner), "Due for erasure" in owner.get("/").text) == ([], False)

    assert keep_until(day(-1))["is_due"]
    retention.remind()
    retention.remind()
    assert news(owner) == ["frweb found the case past its retention date. Erase it, or keep it longer"]
    assert news(administrator) == ["frweb found 1 more case past the retention date"]
    assert "Due for erasure" in owner.get("/").text
    assert owner.get("/api/cases/?retention=due").json()["count"] == 1

    keep_until(day(-2))
    retention.remind()
    assert len(news(owner)) == 2
    assert keep_until(None)["retain_until"] is None
    assert Entry.objects.filter(action="case.retention_changed").first().facts == {
        "retain_until": {"from": day(-2), "to": None}
    }


def test_a_hold_records_who_when_and_why_and_a_held_case_is_not_due(owner, case, keep_until):
    keep_until(day(-1))
    address = f"/api/cases/{case.id}/hold/"
    assert post(owner, address, reason=" ").status_code == 400
    held = post(owner, address, reason="An appeal").json()
    assert (held["legal_hold"]["placed_by"], held["legal_hold"]["reason"]) == ("owner", "An appeal")
    assert (held["is_due"], post(owner, address, reason="Again").status_code) == (False, 409)
    retention.remind()
    assert news(owner) == []

    lifted = post(owner, address + "lift/", reason="It has ended").json()
    assert (lifted["legal_hold"], lifted["is_due"]) == (None, True)
    assert [each.text for each in Entry.objects.filter(action__startswith="case.hold")] == [
        "Lifted the legal hold: It has ended",
        "Placed a legal hold: An appeal",
    ]


def test_an_administrator_sees_no_content_and_can_only_put_a_case_off(owner, case, administrator, keep_until):
    Case.objects.update(reference="Quill/1")
    extension = f"/api/overdue/{case.id}/extension/"
    assert post(administrator, extension, retain_until=day(9)).status_code == 404
    keep_until(day(-1))
    shown = "".join(administrator.get(page).text for page in ("/", "/retention/", "/api/overdue/"))
    assert (case.code in shown, "Quill" in shown, "Harbour" in shown) == (True, False, False)
    assert (
        post(
            administrator, f"/api/overdue/{case.id}/erasure/", reason="retention", code=case.code
        ).status_code
        == 403
    )
    assert post(administrator, extension, retain_until=day(-1)).status_code == 400
    assert post(administrator, extension, retain_until=day(9)).status_code == 204
    assert news(owner)[0].startswith("root extended the case's retention")
    assert administrator.get("/api/overdue/").json()["count"] == 0


def test_an_administrator_erases_a_due_case_whose_owners_have_left(
    owner, case, administrator, keep_until, work
):
    keep_until(day(-1))
    retention.place_hold(owner.user, case, "An appeal")
    User.objects.filter(username="owner").update(is_active=False)

    def erase(code):
        return post(
            administrator, f"/api/overdue/{case.id}/erasure/", reason="retention", code=code
        ).status_code

    assert erase(case.code) == 409
    Case.objects.update(held_at=None)
    assert (erase("other"), erase(case.code.lower())) == (400, 202)
    assert "waiting for a worker" in administrator.get("/retention/").text
    work()
    assert not Case.objects.exists()
    assert f"Erased case {case.code}" in administrator.get("/retention/").text


@pytest.mark.parametrize("page", ["/", "/retention/", "/api/overdue/"])
def test_the_queries_do_not_grow_with_the_cases(administrator, django_assert_max_num_queries, page):
    def add(n):
        for _ in range(n):
            create_case(administrator.user, "Old", retain_until=day(-1))

    add(1)
    with django_assert_max_num_queries(40) as few:
        administrator.get(page)
    add(6)
    with django_assert_max_num_queries(len(few)):
        administrator.get(page)
