from django.db import connection
from django.test.utils import CaptureQueriesContext

from frweb.cases.services import create_case
from frweb.jobs.models import Job
from tests.web import photos

LISTS = ("exhibits", "recoveries", "members")


def add(client, case, username, role="examiner"):
    return client.post(f"/api/cases/{case.id}/members/", {"username": username, "role": role}, format="json")


def test_a_title_stays_text(owner):
    created = owner.post("/api/cases/", {"title": "<script>alert(1)</script>"}, format="json").json()
    for path in ("/", created["page"]):
        page = owner.get(path).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page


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


def test_the_case_list_is_paged(owner):
    for number in range(26):
        create_case(owner.user, f"Case {number}")
    assert [len(owner.get(f"/?page={page}").context["page"]) for page in (1, 2)] == [25, 1]


def test_more_photos_cost_no_more_queries(owner, case, examine):
    def queries_after_another_photo():
        face = examine(photos.two_faces())["faces"][0]
        owner.post(f"/api/faces/{face['id']}/recoveries/")
        Job.objects.filter(state="queued").update(state="running")
        with CaptureQueriesContext(connection) as queries:
            for path in ("/", case.get_absolute_url(), *(f"/api/cases/{case.id}/{rows}/" for rows in LISTS)):
                assert owner.get(path).status_code == 200
        return len(queries)

    assert queries_after_another_photo() == queries_after_another_photo()
