"""Status, withdrawal, duplicates, persons and filters: what decides which faces may meet."""

import io
from unittest.mock import patch

import numpy as np
import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from frweb.cases.models import Membership
from frweb.cases.services import create_case
from frweb.evidence import journal
from frweb.evidence.faces import add_drawn_face
from frweb.evidence.models import Exhibit
from frweb.evidence.services import add_exhibit
from frweb.jobs.models import Job
from tests.web import photos
from tests.web.evidence import add, logged, post, read, refusal

SWORN = {"same_person": True, "known_kept_apart": True}


@pytest.fixture
def face(owner, case):
    """Makes a face on a picture of its own, with no engine at work."""

    def face(status, name="photo.png"):
        content = photos.encode(np.full((32, 32), Exhibit.objects.count(), np.uint8), "PNG")
        exhibit = add_exhibit(owner.user, case, name, io.BytesIO(content), status=status)
        return add_drawn_face(owner.user, exhibit, 16, 16, 20)

    return face


def recover(client, *faces, **confirmations):
    inputs = [{"face": face.id} for face in faces]
    return post(client, f"cases/{faces[0].exhibit.case_id}/recoveries", inputs=inputs, **confirmations)


def confirm(client, *faces, **fields):
    return post(
        client, f"cases/{faces[0].exhibit.case_id}/persons", faces=[face.id for face in faces], **fields
    )


def amend(client, face, **changes):
    return client.patch(f"/api/exhibits/{face.exhibit_id}/", changes, format="json")


def test_intake_is_recorded_and_shown_as_text(owner, case, upload):
    intake = {
        "status": "known",
        "source": "<b>Custody</b>",
        "received_on": "2024-03-01",
        "receipt": "Seal 41",
    }
    exhibit = add(owner, case, photos.no_face(), **intake)
    assert {key: exhibit[key] for key in intake} == intake
    page = owner.get(exhibit["page"]).text
    assert all(words in page for words in ("&lt;b&gt;Custody", "1 Mar 2024", "Seal 41"))
    assert upload(photos.no_face()).json()["status"] == "unstated"
    late = owner.patch(f"/api/exhibits/{exhibit['id']}/", {"received_on": "2999-01-01"}, format="json")
    assert "future" in refusal(late)


def test_questioned_and_known_never_meet_whatever_is_confirmed(owner, face):
    questioned, known, unstated = face("questioned"), face("known"), face("unstated")
    for attempt in (recover(owner, questioned, known, **SWORN), confirm(owner, known, questioned)):
        assert "never make one face" in refusal(attempt)
    for stated in (questioned, known):
        assert "Say first" in refusal(recover(owner, stated, unstated, **SWORN))
        assert "Say first" in refusal(confirm(owner, stated, unstated))
    assert recover(owner, unstated).status_code == 202
    other = face("unstated")
    assert recover(owner, unstated, other, same_person=True).status_code == 400
    assert recover(owner, unstated, other, **SWORN).status_code == 202


def test_a_known_file_does_not_get_in_through_a_copy_that_is_marked_questioned(owner, case, face):
    first, second = face("questioned"), face("questioned")
    content = owner.get(f"/api/exhibits/{second.exhibit_id}/original/").getvalue()
    copy = add(owner, case, content, "booking.png", status="known")
    assert "as booking.png, which is known" in refusal(recover(owner, first, second, **SWORN))
    post(owner, f"exhibits/{copy['id']}/withdraw", reason="Wrongly marked")
    assert recover(owner, first, second, **SWORN).status_code == 202


def test_a_changed_status_needs_a_reason_and_undoes_what_relied_on_it(owner, face, work):
    first, second = face("questioned"), face("questioned", "booking.png")
    person = confirm(owner, first, second, label="the driver").json()
    recovery = recover(owner, first, second).json()
    assert "Give the reason" in refusal(amend(owner, second, status="known"))
    assert "stays either" in refusal(amend(owner, second, status="unstated", reason="Unsure"))
    assert amend(owner, second, status="known", reason="A custody photo").json()["status"] == "known"
    assert logged("exhibit.amended") == ["Marked booking.png as known: A custody photo"]
    assert owner.get(f"/api/persons/{person['id']}/").json()["faces"] == [str(first.id)]

    Job.objects.exclude(kind="recover").update(state="done")
    work()
    assert "never make one face" in owner.get(f"/api/recoveries/{recovery['id']}/").json()["job"]["error"]


def test_the_case_page_links_a_person_to_their_joint_recovery(owner, case, face):
    faces = [face("questioned") for _ in range(2)]
    confirm(owner, *faces)
    recovery = recover(owner, *faces).json()
    assert f'href="/recoveries/{recovery["id"]}/">Latest<' in owner.get(case.get_absolute_url()).text


def test_thumbnails_that_race_make_one_entry_which_claims_no_view(owner, face, monkeypatch):
    shown, write = face("questioned"), journal.log
    crop = reverse("api-crop", args=[shown.id])

    def write_while_another_is_fetched(*entry):
        monkeypatch.setattr(journal, "log", write)
        assert owner.get(crop).status_code == 200
        write(*entry)

    monkeypatch.setattr(journal, "log", write_while_another_is_fetched)
    owner.get(crop)
    assert logged("preview.viewed") == ["Was sent a thumbnail or preview of photo.png"]
    assert logged("exhibit.viewed") == []
    owner.get(shown.exhibit.get_absolute_url())
    assert logged("exhibit.viewed") == ["Viewed photo.png"]


def test_a_view_that_could_not_be_logged_is_logged_the_next_time(owner, face):
    exhibit = face("questioned").exhibit
    with patch.object(journal, "record", side_effect=OperationalError), pytest.raises(OperationalError):
        journal.log_view(owner.user, exhibit)
    journal.log_view(owner.user, exhibit)
    assert logged("exhibit.viewed") == ["Viewed photo.png"]


def test_persons_merge_and_a_face_can_be_separated(owner, case, face):
    faces = [face("questioned") for _ in range(4)]
    first, second = confirm(owner, *faces[:2]).json(), confirm(owner, *faces[2:], label="in a cap").json()
    assert "two people" in refusal(recover(owner, faces[0], faces[2], **SWORN))
    merged = confirm(owner, faces[1], faces[2]).json()
    assert (merged["id"], merged["label"], len(merged["faces"])) == (first["id"], "in a cap", 4)
    assert owner.get(f"/api/persons/{second['id']}/").status_code == 404

    bystander = add_drawn_face(owner.user, faces[0].exhibit, 5, 5, 10)
    assert "one picture" in refusal(confirm(owner, bystander, faces[3]))
    assert post(owner, f"faces/{faces[3].id}/separate").json()["person"] != merged["id"]
    assert "two people" in refusal(recover(owner, faces[0], faces[3], **SWORN))
    elsewhere = create_case(owner.user, "Station")
    assert "this case" in refusal(post(owner, f"cases/{elsewhere.id}/persons", faces=[faces[0].id]))


def test_a_withdrawn_file_is_kept_feeds_nothing_new_and_its_recovery_says_so(owner, case, examine, finish):
    exhibit = examine(photos.one_face(), "misfiled.jpg")
    face, address = exhibit["faces"][0]["id"], f"exhibits/{exhibit['id']}"
    recovery = finish(post(owner, f"faces/{face}/recoveries"))
    assert "reason" in refusal(post(owner, f"{address}/withdraw", reason=" "))
    assert post(owner, f"{address}/withdraw", reason="It is from Station").json()["withdrawn_by"] == "owner"

    assert logged("exhibit.withdrawn") == ["Withdrew misfiled.jpg: It is from Station"]
    assert owner.get(f"/api/{address}/original/").getvalue() == photos.one_face()
    assert "It is from Station" in owner.get(recovery["page"]).text
    assert "misfiled.jpg" not in owner.get(case.get_absolute_url()).text
    assert recovery["page"] in owner.get(case.get_absolute_url(), {"withdrawn": "true"}).text
    assert post(owner, f"faces/{face}/recoveries").status_code in (400, 404)
    assert post(owner, f"cases/{case.id}/recoveries", inputs=[{"face": face}]).status_code == 400
    for reply in (
        post(owner, f"{address}/correct", turn=90),
        post(owner, f"cases/{case.id}/persons", faces=[face]),
    ):
        assert "was withdrawn" in refusal(reply)


def test_a_duplicate_is_pointed_out_only_where_the_user_can_see_it(owner, case, log_in):
    stranger = log_in("stranger")
    hidden = create_case(stranger.user, "Operation Hidden")
    add(stranger, hidden, photos.no_face(), "secret.jpg")
    first = add(owner, case, photos.no_face(), "first.jpg")
    assert first["duplicates"] == []
    second = add(owner, case, photos.no_face(), "second.jpg")
    assert [each["name"] for each in second["duplicates"]] == ["first.jpg"]
    for page in (owner.get(address).text for address in (case.get_absolute_url(), second["page"])):
        assert "Duplicate" in page
        assert "Hidden" not in page
        assert "secret" not in page
    Membership.objects.create(case=hidden, user=owner.user, role="viewer")
    assert "in Operation Hidden" in owner.get(first["page"]).text
    post(owner, f"exhibits/{second['id']}/withdraw", reason="Twice")
    assert [each["name"] for each in read(owner, first)["duplicates"]] == ["secret.jpg"]


def test_filters_narrow_the_list_and_the_page_alike(owner, case, face):
    door, booking, wrong = (
        face("questioned", "door.png"),
        face("known", "booking.png"),
        face("known", "wrong.png"),
    )
    amend(owner, door, source="Corner shop")
    post(owner, f"exhibits/{wrong.exhibit_id}/withdraw", reason="Misfiled")
    expectations = [
        ({}, ["booking.png", "door.png"]),
        ({"status": "known"}, ["booking.png"]),
        ({"q": "CORNER"}, ["door.png"]),
        ({"q": booking.exhibit.original.sha256}, ["booking.png"]),
        ({"q": booking.exhibit.original.sha256[:7].upper()}, ["booking.png"]),
        ({"q": booking.exhibit.original.sha256[:3]}, []),
        ({"kind": "video"}, []),
        ({"person": confirm(owner, door).json()["id"]}, ["door.png"]),
        ({"withdrawn": "true"}, ["wrong.png"]),
    ]
    for query, names in expectations:
        listed = owner.get(f"/api/cases/{case.id}/exhibits/", query).json()["results"]
        shown = owner.get(case.get_absolute_url(), query).context["page"]
        assert [each["name"] for each in listed] == [each.name for each in shown] == names
    assert "status" in refusal(owner.get(f"/api/cases/{case.id}/exhibits/", {"status": "other"}))
    assert owner.get(case.get_absolute_url(), {"person": "x"}).status_code == 200


def test_the_lists_take_no_more_queries_with_more_rows(owner, case, face):
    def queries(pairs):
        for _ in range(pairs):
            confirm(owner, face("known"), face("known"))
            copy = add(owner, case, photos.no_face())
            post(owner, f"exhibits/{copy['id']}/correct", turn=90)
        with CaptureQueriesContext(connection) as captured:
            for query in ({}, {"withdrawn": "true"}):
                for address in ("/cases/{}/", "/api/cases/{}/exhibits/", "/api/cases/{}/persons/"):
                    assert owner.get(address.format(case.id), query).status_code == 200
        return len(captured)

    assert queries(2) == queries(8)
