"""Second opinions, and who counts as blind. test_blindness.py tries every address as a verifier."""

import uuid

import pytest
from django.urls import reverse

from frweb.accounts.models import User
from frweb.accounts.services import give_link, invite
from frweb.cases.models import Case, Membership
from frweb.cases.services import add_member, change_case, create_case, remove_member
from frweb.evidence.services import withdraw
from frweb.examinations import exposure, verifying
from frweb.files.services import read_verified
from frweb.galleries.models import Access
from frweb.notifications.services import notify
from tests.web.evidence import logged, post, refusal
from tests.web.examining import add_face, candidate_for, conclude, fill, start
from tests.web.team.working import add_photo


@pytest.fixture
def vera(log_in):
    return log_in("vera")


@pytest.fixture
def member(vera, owner, case):
    """She has worked in the case, but only while it held nothing more than the questioned photo."""
    add_member(owner.user, case, "vera", "owner")
    vera.questioned = add_face(case, status="questioned")
    assert vera.get(case.get_absolute_url()).status_code == 200
    return vera


@pytest.fixture
def signed(owner, case):
    return conclude(owner.user, start(owner.user, case))


def from_search(owner, questioned):
    candidate = candidate_for(owner.user, questioned)
    return conclude(owner.user, start(owner.user, questioned.exhibit.case, questioned, candidate.reference))


def assign(owner, examination, name="vera", **more):
    return post(owner, f"examinations/{examination.id}/verifications", verifier=name, **more)


def seen_by(owner, examination, name="vera"):
    return owner.get(f"/api/examinations/{examination.id}/exposure/", {"verifier": name}).json()["exposure"]


def read(client, examination):
    return client.get(f"/api/examinations/{examination.id}/").json()


def copy_into(case, face):
    return add_photo(case, "Ada Quill.png", content=read_verified(face.exhibit.original).getvalue())[0]


def test_the_verifier_is_another_active_person_and_the_examination_is_signed(
    owner, case, signed, vera, log_in
):
    log_in("gone", is_active=False)
    ravi = log_in("ravi")
    add_member(owner.user, case, "ravi", "examiner")
    assert "another person" in refusal(assign(ravi, signed, "OWNER"))
    assert "to yourself" in refusal(assign(ravi, signed, "ravi"))
    assert "no user named" in refusal(assign(owner, signed, "gone"))
    assert "is signed" in refusal(assign(owner, start(owner.user, case)))
    assert assign(owner, signed).json()["is_blind"]
    assert "already a verifier" in refusal(assign(owner, signed))


@pytest.mark.parametrize(
    ("conclusion", "agreement", "standing"),
    [
        ("same", "agrees", "verified"),
        ("strong_same", "differs", "disputed"),
        ("inconclusive", "disagrees", "disputed"),
    ],
)
def test_each_side_learns_the_other_s_opinion_only_at_signing(
    owner, signed, vera, conclusion, agreement, standing
):
    own = fill(vera.user, verifying.assign(owner.user, signed, "vera"), conclusion, "Her own words")
    paths = [f"/api/examinations/{signed.id}/", f"/examinations/{signed.id}/?markers={own.id}"]
    for path in [*paths, f"/api/cases/{signed.case_id}/log/"]:
        assert "Her own words" not in owner.get(path).text
    assert read(owner, signed)["standing"] == "awaited"
    assert vera.get(f"/api/verifications/{own.id}/").json()["first_opinion"] is None

    told = post(vera, f"verifications/{own.id}/sign", version=2).json()["first_opinion"]
    assert told == {"conclusion": "same", "agreement": agreement, "is_blind": True}
    assert all("Her own words" in owner.get(path).text for path in paths)
    assert (read(owner, signed)["standing"], read(owner, signed)["verifications"][0]["is_intact"]) == (
        standing,
        True,
    )
    assert "signed a verification" in owner.get("/notifications/").text
    assert vera.get(paths[0]).status_code == 404
    for reply in (
        vera.patch(f"/api/verifications/{own.id}/", {"version": 2, "conclusion": "same"}, format="json"),
        post(vera, f"verifications/{own.id}/decline", reason="Regret"),
        post(owner, f"verifications/{own.id}/withdraw", reason="Unwelcome"),
    ):
        assert "is signed" in refusal(reply)


def test_neither_a_later_agreement_nor_superseding_hides_a_disagreement(owner, case, signed, vera, log_in):
    conclude(vera.user, verifying.assign(owner.user, signed, "vera"), "different")
    conclude(log_in("ravi").user, verifying.assign(owner.user, signed, "ravi"))
    assert read(owner, signed)["standing"] == "disputed"
    assert "vera: support for different people" in owner.get(f"/cases/{case.id}/examinations/").text
    later = start(owner.user, case, *signed.faces.values(), supersedes=signed, reason="Reworded")
    assert "a verifier disagreed" in owner.get(later.get_absolute_url()).text


def test_a_member_is_shut_out_until_she_signs_however_her_membership_changes(owner, case, member):
    examination = from_search(owner, member.questioned)
    own = verifying.assign(owner.user, examination, "vera")
    assert own.is_blind
    assert post(member, f"cases/{case.id}/members", username="vera", role="owner").status_code == 404
    remove_member(owner.user, Membership.objects.get(user=member.user))
    add_member(owner.user, case, "vera", "examiner")
    assert member.get("/api/cases/").json()["count"] == 0
    assert str(own) in member.get("/").text
    conclude(member.user, own)
    assert read(member, examination)["standing"] == "verified"


def test_a_verifier_is_told_why_things_are_closed_but_not_which(owner, case, member, log_in):
    examination, outsider = from_search(owner, member.questioned), log_in("ravi")
    own, _ = (verifying.assign(owner.user, examination, name) for name in ("vera", "ravi"))
    for words, told in (("A case of yours is hidden", member), ("You have no cases yet", outsider)):
        assert [each for each in (member, outsider) if words in each.get("/").text] == [told]
    gallery = examination.candidate.search.gallery
    for client in (member, outsider):
        addresses = case.get_absolute_url(), gallery.get_absolute_url(), f"/cases/{uuid.uuid4()}/"
        (said,) = {client.get(address).text.partition("<main")[2] for address in addresses}
        assert "You owe a verification" in said
    conclude(member.user, own)
    assert "is hidden" not in member.get("/").text
    assert "You owe" not in member.get(gallery.get_absolute_url()).text


def test_a_verifier_must_give_reasoning_too(owner, signed, vera):
    own = fill(vera.user, verifying.assign(owner.user, signed, "vera"), note=" \n")
    assert "Give the reasoning" in refusal(post(vera, f"verifications/{own.id}/sign", version=own.version))


def test_signing_one_of_two_assignments_reveals_nothing_yet(owner, case, member):
    examinations = [conclude(owner.user, start(owner.user, case, member.questioned)) for _ in range(2)]
    first, second = (verifying.assign(owner.user, each, "vera") for each in examinations)
    assert (
        post(member, f"verifications/{fill(member.user, first).id}/sign", version=2).json()["first_opinion"]
        is None
    )
    assert "The first opinion" in (page := member.get(first.get_absolute_url()).text)
    assert page.count("Support for the same person") == 1, "her own"
    assert member.get(case.get_absolute_url()).status_code == 404
    conclude(member.user, second)
    assert member.get(case.get_absolute_url()).status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/cases/{case}/",
        "/cases/{case}/timeline/",
        "/api/cases/{case}/log/",
        "/api/cases/{case}/exhibits/",
        "/api/cases/{case}/examinations/",
        "/api/examinations/{examination}/",
        "/api/searches/{search}/",
        "/api/exhibits/{reference}/",
    ],
)
def test_one_look_makes_a_review_and_the_assigner_is_told_first(owner, case, member, path):
    examination = from_search(owner, member.questioned)
    assert seen_by(owner, examination) == []
    ids = {"search": examination.candidate.search_id, "reference": examination.reference.exhibit_id}
    assert member.get(path.format(case=case.id, examination=examination.id, **ids)).status_code == 200
    remove_member(owner.user, Membership.objects.get(user=member.user))
    assert exposure.OPENED_CASE in seen_by(owner, examination)
    refused = assign(owner, examination)
    assert (refused.status_code, "reviewed, not blind" in refused.text) == (409, True)
    assert assign(owner, examination, accept_not_blind=True).status_code == 201
    conclude(member.user, examination.verifications.get())
    assert read(owner, examination)["standing"] == "reviewed"


def test_a_notification_or_the_name_in_the_title_counts_as_seen(owner, case, member):
    examination = from_search(owner, member.questioned)
    case.title = "The matter of ADA QUILL"
    case.save()
    assert seen_by(owner, examination) == [exposure.NAMED_IN_CASE]
    notify(owner.user, [member.user], case.id, "mentioned you", "/")
    assert exposure.OPENED_CASE in seen_by(owner, examination)


def test_declining_to_look_and_being_assigned_again_is_not_blind(owner, case, member):
    examination = from_search(owner, member.questioned)
    own = fill(member.user, verifying.assign(owner.user, examination, "vera"))
    assert post(member, f"verifications/{own.id}/decline", reason="On leave").json()["state"] == "declined"
    assert seen_by(owner, examination) == [], "Her work as a verifier showed her nothing"
    again = assign(owner, examination).json()
    assert post(owner, f"verifications/{again['id']}/withdraw", reason="Too slow").json()["opinion"] is None
    assert member.get(case.get_absolute_url()).status_code == 200
    assert seen_by(owner, examination) == [exposure.OPENED_CASE]
    ended = [(each["state"], each["end_reason"]) for each in read(owner, examination)["verifications"]]
    assert ended == [("declined", "On leave"), ("withdrawn", "Too slow")]
    assert logged("verification.declined") == ["Declined to verify examination 1: On leave"]
    assert "Too slow" not in member.get(f"/verifications/{again['id']}/").text


def test_an_opinion_on_the_same_photos_counts_in_any_case_and_either_way_round(owner, case, signed, vera):
    conclude(vera.user, verifying.assign(owner.user, signed, "vera"))
    other = create_case(owner.user, "Other")
    swapped = start(
        owner.user, other, copy_into(other, signed.reference), copy_into(other, signed.questioned)
    )
    assert seen_by(owner, conclude(owner.user, swapped)) == [exposure.JUDGED_PAIR]
    assert seen_by(owner, conclude(owner.user, start(owner.user, case, signed.questioned))) == []


def test_a_look_at_the_reference_in_another_case_meanwhile_is_found_at_signing(owner, signed, vera, log_in):
    other = create_case(log_in("ravi").user, "Other")
    copy_into(other, signed.reference)
    add_member(other.created_by, other, "vera", "viewer")
    own = verifying.assign(owner.user, signed, "vera")
    assert own.is_blind
    vera.get(other.get_absolute_url())
    assert conclude(vera.user, own).exposure == [exposure.NOT_RULED_OUT]


def test_a_look_at_the_person_in_a_gallery_counts_even_once_they_are_removed(owner, case, vera):
    examination = from_search(owner, add_face(case))
    person = examination.candidate.person
    Access.objects.create(gallery=person.gallery, user=vera.user, role="searcher")
    assert seen_by(owner, examination) == []
    assert "Ada Quill" in vera.get(person.get_absolute_url()).text
    assert seen_by(owner, examination) == [exposure.SEEN_ELSEWHERE]
    assert owner.delete(f"/api/gallery-people/{person.id}/").status_code == 204
    assert seen_by(owner, examination) == [exposure.SEEN_ELSEWHERE]


def test_an_administrator_who_could_log_in_as_a_member_is_not_blind(owner, signed, log_in):
    admin = log_in("admin", is_superuser=True).user
    own = verifying.assign(owner.user, signed, "admin")
    invite(admin, User(username="newcomer"))
    assert exposure.at_signing(own) == []
    give_link(admin, owner.user.id)
    assert conclude(admin, own).exposure == [exposure.COULD_LOG_IN]


def test_a_verifier_can_declare_what_she_knew(owner, signed, vera):
    own = fill(vera.user, verifying.assign(owner.user, signed, "vera"))
    post(vera, f"verifications/{own.id}/sign", version=2, prior_knowledge="I know this man")
    assert read(owner, signed)["standing"] == "reviewed"
    assert "I know this man" in owner.get(signed.get_absolute_url()).text


@pytest.mark.parametrize("closes", [True, False])
def test_a_closed_case_or_a_withdrawn_photo_stops_her_without_saying_which(owner, signed, vera, closes):
    own = fill(vera.user, verifying.assign(owner.user, signed, "vera"))
    if closes:
        Case.objects.update(status="closed")
    else:
        withdraw(owner.user, signed.reference.exhibit, "Not Ada")
    assert post(vera, f"verifications/{own.id}/sign", version=2).json() == {"detail": verifying.PAUSED}
    assert post(vera, f"verifications/{own.id}/decline", reason="Cannot").status_code == 200


@pytest.mark.parametrize("closes", [True, False])
def test_a_closed_case_or_a_withdrawn_photo_takes_the_photos_from_her(owner, signed, vera, closes):
    own = verifying.assign(owner.user, signed, "vera")
    tile = reverse("api-bench-tile", args=[own.id, "reference", 0, 0, 0])
    assert vera.get(tile).status_code == 200
    if closes:
        Case.objects.update(status="closed")
    else:
        withdraw(owner.user, signed.reference.exhibit, "Not Ada")
    assert vera.get(tile).status_code == 404
    assert "comparison-start" not in vera.get(own.get_absolute_url()).text


def test_asking_about_a_verifier_reveals_no_case_that_the_asker_cannot_see(owner, signed, vera):
    other = create_case(vera.user, "Secret")
    copy_into(other, signed.reference)
    vera.get(other.get_absolute_url())
    assert seen_by(owner, signed) == []
    add_member(vera.user, other, "owner", "viewer")
    assert seen_by(owner, signed) == [exposure.SEEN_ELSEWHERE]


def test_a_member_who_saw_the_surname_in_any_title_is_not_blind(owner, case, member):
    examination = from_search(owner, member.questioned)
    change_case(owner.user, case, {"title": "Tranquill Street"}, {})
    assert seen_by(owner, examination) == []
    for title in ("R v QUILL", "Harbour"):
        change_case(owner.user, case, {"title": title}, {})
        assert seen_by(owner, examination) == [exposure.NAMED_IN_CASE]
