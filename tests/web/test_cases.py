import pytest

from frweb.accounts.models import User
from frweb.cases.models import Membership
from frweb.cases.services import create_case
from tests.web import photos

MARKUP = "<script>alert(1)</script>"


def change(client, case, **fields):
    return client.patch(f"/api/cases/{case.id}/", fields, format="json")


def set_role(client, member_id, role):
    return client.patch(f"/api/members/{member_id}/", {"role": role}, format="json")


def add(client, case, username, role="examiner"):
    return client.post(f"/api/cases/{case.id}/members/", {"username": username, "role": role}, format="json")


def test_what_a_user_writes_stays_text(owner):
    fields = dict.fromkeys(["title", "reference", "purpose", "notes"], MARKUP) | {"tags": [MARKUP]}
    created = owner.post("/api/cases/", fields, format="json").json()
    tabs = [created["page"] + tab for tab in ("", "timeline/", "log/", "settings/")]
    for path in ("/", f"/?q={MARKUP}&tag={MARKUP}", *tabs):
        page = owner.get(path).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page


def test_details_are_kept_and_tags_are_tidied(owner, case):
    wanted = {"reference": "CR/17", "title": "Quay", "purpose": "Request 4", "notes": "One\nTwo"}
    change(owner, case, **wanted, tags=[" Night  shift", "CCTV", "cctv"], status="on_hold")
    kept = owner.get(f"/api/cases/{case.id}/").json()
    assert kept.items() >= (wanted | {"tags": ["cctv", "night shift"], "status": "on_hold"}).items()
    assert change(owner, case, reference="").json()["reference"] == case.reference != ""


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": " "}, "may not be blank"),
        ({"status": "lost"}, "not a valid choice"),
        ({"tags": ["a,b"]}, "comma"),
        ({"tags": [str(number) for number in range(21)]}, "at most 20 tags"),
        ({"notes": "x" * 20_001}, "20000"),
        ({"note": "A slip"}, "has no"),
    ],
)
def test_a_bad_detail_names_its_cause_and_changes_nothing(owner, case, fields, cause):
    reply = change(owner, case, purpose="Good", **fields)
    assert (reply.status_code, cause in reply.text) == (400, True)
    assert owner.get(f"/api/cases/{case.id}/").json()["purpose"] == ""


def test_two_editors_merge_or_are_told(owner, case):
    seen = owner.get(f"/api/cases/{case.id}/").json()
    assert change(owner, case, notes="First", seen=seen).status_code == 200
    assert change(owner, case, title="Quay", seen=seen).json()["notes"] == "First"
    clash = change(owner, case, notes="Second", purpose="Also", seen=seen)
    assert (clash.status_code, "changed the notes" in clash.text) == (409, True)
    case.refresh_from_db()
    assert (case.notes, case.purpose) == ("First", "")


def test_a_closed_case_is_read_only_until_it_is_reopened(owner, case, upload):
    change(owner, case, status="closed")
    for reply in (change(owner, case, notes="Late"), upload(photos.no_face())):
        assert (reply.status_code, "is closed" in reply.text) == (403, True)
    assert change(owner, case, status="on_hold").status_code == 200
    assert change(owner, case, notes="Late").status_code == 200


def test_a_reference_in_use_gives_no_case_away(case, log_in):
    reply = log_in("ben").post("/api/cases/", {"title": "Mine", "reference": case.reference}, format="json")
    assert reply.status_code == 201


def test_search_and_filters(owner, case, log_in):
    create_case(owner.user, "Émile's café", ["Vol", "cctv"], reference="CR/17", notes="100% 서울")
    theirs = create_case(log_in("ben").user, "Quay", ["cctv"], purpose="A café", status="closed")
    create_case(theirs.created_by, "Secret café", ["cctv", "hidden tag"])
    Membership.objects.create(case=theirs, user=owner.user, role="viewer")

    def found(**query):
        titles = [row["title"][:4] for row in owner.get("/api/cases/", query).json()["results"]]
        assert {row.title[:4] for row in owner.get("/", query).context["page"]} == set(titles)
        return titles

    assert found(q="CAFE") == found(tag="CCTV") == ["Quay", "Émil"]
    assert found(q="emile vol") == found(q="cr/17") == found(q="%") == found(q="서울") == ["Émil"]
    assert found(status="closed") == found(role="viewer") == found(q="café", role="viewer") == ["Quay"]
    assert found(tag="cc") == found(q="secret") == []
    change(owner, case, notes="The latest change")
    assert found(order="changed", role="owner") == ["Harb", "Émil"]
    assert "hidden tag" not in owner.get("/").text
    assert owner.get("/api/cases/?status=lost").status_code == 400
    assert "not a valid choice" in owner.get("/?status=lost").text


def test_a_new_role_counts_at_once(owner, case, log_in):
    colleague = log_in("ben")
    member = add(owner, case, "ben").json()["id"]
    assert change(colleague, case, notes="Mine").status_code == 200
    assert set_role(colleague, member, "owner").status_code == 403
    assert set_role(owner, member, "annotator").json()["role"] == "annotator"
    assert change(colleague, case, notes="Mine again").status_code == 403


def test_a_case_keeps_an_owner_who_can_log_in(owner, case, log_in):
    own = case.memberships.get().id
    log_in("ben")
    add(owner, case, "ben", "owner")
    User.objects.filter(username="ben").update(is_active=False)
    assert "needs an owner" in set_role(owner, own, "viewer").text
    User.objects.filter(username="ben").update(is_active=True)
    assert set_role(owner, own, "viewer").status_code == 200


def test_an_examiner_takes_over_a_case_whose_owners_have_left(owner, case, log_in):
    clients = {role: log_in(role) for role in ("annotator", "examiner")}
    members = {role: add(owner, case, role, role).json()["id"] for role in clients}
    User.objects.filter(username="owner").update(is_active=False)
    assert set_role(clients["annotator"], members["annotator"], "owner").status_code == 403
    assert set_role(clients["examiner"], members["annotator"], "owner").status_code == 403
    assert "Become its owner" in clients["examiner"].get(f"/cases/{case.id}/settings/").text
    assert set_role(clients["examiner"], members["examiner"], "owner").status_code == 200


def test_access_comes_and_goes_with_membership(owner, case, log_in):
    colleague = log_in("Ben")
    member = add(owner, case, "ben").json()
    assert colleague.get(case.get_absolute_url()).status_code == 200
    assert add(colleague, case, "owner").status_code == 403

    assert owner.delete(f"/api/members/{member['id']}/").status_code == 204
    assert colleague.get(case.get_absolute_url()).status_code == 404


def test_refused_changes_of_members_name_the_cause(owner, case):
    assert "no user named" in add(owner, case, "nobody").json()["detail"]
    assert "already a member" in add(owner, case, "owner", "viewer").json()["detail"]
    assert "needs an owner" in owner.delete(f"/api/members/{case.memberships.get().id}/").json()["detail"]
    assert case.memberships.get().role == "owner"


def test_an_empty_install_offers_a_sample_with_a_face(owner, work):
    assert "Open a sample case" in owner.get("/").text
    sample = owner.post("/api/cases/sample/").json()
    work()
    (exhibit,) = owner.get(f"/api/cases/{sample['id']}/exhibits/").json()["results"]
    assert len(exhibit["faces"]) == 1


def test_a_tag_that_grows_too_long_in_lower_case_is_refused(owner):
    reply = owner.post("/api/cases/", {"title": "Harbour", "tags": ["İ" * 40]}, format="json")
    assert (reply.status_code, "over 40 characters" in reply.text) == (400, True)
