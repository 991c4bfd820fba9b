import io
import zipfile

import numpy as np
import pytest
from django.urls import NoReverseMatch, get_resolver, reverse

from frweb.annotations.selectors import head, head_of
from frweb.cases.models import Membership
from recovery_engine.model.schemes import IBUG
from tests.web import photos
from tests.web.team.working import add_photo, assign, edit, news, post, review, step
from tests.web.test_access import patterns_in


def start(team, *people):
    assert assign(team.owner, [team.face], *people, independent=True).status_code == 201
    return f"/api/rounds/{review(team.owner, team.face)['round']}/"


def rows(start, stop):
    mask = np.zeros((512, 512), bool)
    mask[start:stop] = True
    return mask


def everything_about(client, ids, names=None):
    """All that any address says of these rows, in any format."""
    kinds = [[], *([kind] for kind in ("pts", "ljson", "coco", "cvat"))]
    names = names or {pattern.name for pattern in patterns_in(get_resolver().url_patterns)}
    for name, pk, kind in ((name, pk, kind) for name in names for pk in ids for kind in kinds):
        try:
            reply = client.get(reverse(name, args=[pk, *kind]))
        except NoReverseMatch:
            continue
        content = reply.getvalue()
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        yield name, content


@pytest.mark.one_database
@pytest.mark.slow
def test_no_address_shows_another_s_points_while_the_round_is_open(team):
    face = team.face
    chin = head_of(face, None).points68[8]
    post(team.owner, f"/api/faces/{face.id}/comments/", text="The chin is lower", x=1, y=1)
    start(team, "ann", "eve")
    anns = edit(team.ann, face, {8: np.round([1234.56, 1234.56] - chin - 800, 2).tolist()})
    step(team.ann, face, "hand-in")
    round_id = review(team.ann, face)["round"]
    ids = [face.id, face.exhibit_id, team.case.id, anns.id, anns.line_id, anns.mask_id, round_id]

    def telling(client, *spellings, names=None):
        return {
            name
            for name, content in everything_about(client, ids, names)
            if any(each in content for each in spellings)
        }

    spellings = b"434.56", b"435.06", b"435.56"
    exports = {"api-face-export", "api-case-export"}
    assert telling(team.ann, *spellings, names=exports) == exports
    assert telling(team.eve, *spellings, b"The chin is lower") == set()
    assert telling(team.owner, *spellings) == set()
    assert post(team.ann, f"/api/faces/{face.id}/comments/", text="@eve here").status_code == 400


def test_the_consensus_is_saved_with_sigmas_and_a_mask_and_then_reviewed(team):
    face, automatic, path = team.face, head_of(team.face, None), start(team, "ann", "bo", "eve")
    edit(team.ann, face, {8: (-6, 0), 30: (2, 2)}, hide=[0], mask=rows(0, 30))
    edit(team.bo, face, {8: (0, 0), 30: (2, 2)}, hide=[0, 1], mask=rows(0, 20))
    edit(team.eve, face, {8: (6, 0), 30: (2, 2)}, mask=rows(0, 10))
    for client in (team.ann, team.bo, team.eve):
        assert list(team.owner.get("/tasks/").context["page"]) == []
        step(client, face, "hand-in")
    assert news(team.owner) == ["eve handed in the last independent annotation of a.png, face 1"]
    assert list(team.owner.get("/tasks/").context["page"]) == [face]
    assert team.owner.get(path).json()["disagreement"] is None
    assert step(team.owner, face, "approve").status_code == 400

    spread = post(team.owner, f"{path}conclude/").json()["disagreement"]
    assert [spread["points"][8][part] for part in ("rx", "ry", "angle")] == [6, 0, 0]
    assert spread["mask_overlap"] == pytest.approx(1 / 3)
    agreed = head(team.ann.user, face)
    assert (agreed.origin, agreed.line) == ("consensus", None)
    np.testing.assert_allclose(
        (agreed.points68 - automatic.points68)[[8, 30, 40]], [[0, 0], [2, 2], [0, 0]], atol=0.01
    )
    assert [agreed.landmarks[index].sigma for index in (8, 30, 40)] == [4.24, 0, None]
    assert (np.flatnonzero(agreed.placed).tolist(), np.flatnonzero(agreed.hidden).tolist()) == ([8, 30], [0])
    np.testing.assert_array_equal(agreed.hidden_area(), rows(0, 20))

    assert "already" in post(team.owner, f"{path}conclude/").json()["detail"]
    assert step(team.eve, face, "approve").status_code == 403
    assert {task["state"] for task in step(team.owner, face, "approve").json()["tasks"]} == {"approved"}
    assert assign(team.owner, [face], "ann", "cy", independent=True).status_code == 201
    assert head(team.ann.user, face) == automatic
    assert team.cy.get(path).status_code == 404


def test_a_recovery_uses_the_consensus_with_its_sigmas_and_mask(team, finish):
    (team.face,) = add_photo(team.case, content=photos.one_face())
    path = start(team, "ann", "bo")
    for client, shift in ((team.ann, -5), (team.bo, 7)):
        edit(client, team.face, {0: (0, shift), 16: (0, 1)}, mask=rows(140, 200))
        step(client, team.face, "hand-in")
    post(team.owner, f"{path}conclude/")
    summary = finish(team.owner.post(f"/api/faces/{team.face.id}/recoveries/"))["summary"]
    used = summary["recipe"]["inputs"][0]["annotation"]
    shifts = summary["landmarks"] - team.face.revisions.get(number=1).points68
    np.testing.assert_allclose(shifts[[0, 16]], [[0, 1], [0, 1]], atol=0.02)
    assert used["sigma"][IBUG[0]] > 6 > 1 > used["sigma"][IBUG[16]]
    assert IBUG[8] in used["hidden"]


def test_a_round_waits_for_those_who_can_still_work(team):
    path = start(team, "ann", "bo", "cy", "eve")
    step(team.ann, team.face, "hand-in")
    assert "needs two" in post(team.owner, f"{path}conclude/", without_the_rest=True).json()["detail"]
    step(team.bo, team.face, "hand-in")
    edit(team.cy, team.face, {8: (9, 9)})
    Membership.objects.filter(user=team.eve.user).delete()
    assert post(team.owner, f"{path}conclude/").json()["detail"] == "The round still waits for cy."
    assert team.owner.get(path).json()["is_open"]
    spread = post(team.owner, f"{path}conclude/", without_the_rest=True).json()["disagreement"]
    assert sorted(person["username"] for person in spread["people"]) == ["ann", "bo"]
    assert not head(team.cy.user, team.face).placed.any()
    assert team.cy.get("/api/tasks/").json()["count"] == 0


def test_handed_in_work_is_locked_until_it_is_taken_back(team):
    start(team, "ann", "bo")
    for client in (team.ann, team.bo):
        step(client, team.face, "hand-in")
    assert team.face.lines.filter(is_locked=True).count() == 2
    taken = step(team.ann, team.face, "take-back").json()["tasks"]
    assert {task["assignee"]: task["state"] for task in taken} == {"ann": "to_do", "bo": "in_review"}
    assert edit(team.ann, team.face, {8: (1, 0)}).line.user == team.ann.user


def test_an_open_round_holds_its_face_until_it_is_cancelled(team):
    assert "from 2 to 8" in assign(team.owner, [team.face], "ann", "ANN", independent=True).json()["detail"]
    shared, path = edit(team.cy, team.face, {8: (1, 0)}), start(team, "ann", "bo")
    edit(team.ann, team.face, {8: (5, 0)})
    task = review(team.owner, team.face)["tasks"][0]["id"]
    assert assign(team.owner, [team.face], "cy").status_code == 400
    assert team.owner.delete(f"/api/tasks/{task}/").status_code == 400
    assert post(team.owner, f"{path}cancel/").json()["consensus"] is None
    assert head(team.ann.user, team.face) == shared
    assert assign(team.owner, [team.face], "cy").status_code == 201


def test_a_consensus_is_not_credited_to_whoever_took_it(team):
    path = start(team, "ann", "bo")
    for client, shift in ((team.ann, 2), (team.bo, 4)):
        edit(client, team.face, {8: (shift, 0)}, hide=[3])
        step(client, team.face, "hand-in")
    post(team.eve, f"{path}conclude/")
    edit(team.eve, team.face, {9: (1, 0)})
    points = team.vic.get(f"/api/faces/{team.face.id}/annotation/").json()["revision"]["points"]
    signed = {index: point["by"] for index, point in enumerate(points) if point["by"]}
    assert signed == {3: "the consensus", 8: "the consensus", 9: "eve"}
