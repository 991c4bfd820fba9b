import pytest
from django.urls import reverse

from frweb.cases.models import Membership
from frweb.reviews import comments
from tests.web.team.working import add_photo, assign, news, post


def comment(client, face, text, **spot):
    return post(client, f"/api/faces/{face.id}/comments/", text=text, **spot)


def unread(client):
    return client.get("/api/notifications/unread/").json()["count"]


def test_a_thread_is_pinned_answered_and_resolved(team):
    assign(team.owner, [team.face], "ann")
    thread = comment(team.eve, team.face, "Is this a mole?", x=210.5, y=130).json()
    reply = post(team.ann, f"/api/comments/{thread['id']}/replies/", text="Dust").json()
    assert post(team.bo, f"/api/comments/{reply['id']}/replies/", text="Nested").status_code == 404
    team.bo.put(f"/api/comments/{thread['id']}/resolution/", {"is_resolved": True}, format="json")
    (read,) = team.vic.get(f"/api/faces/{team.face.id}/comments/").json()["results"]
    assert (read["number"], read["x"], read["y"], read["resolved_by"]) == (1, 210.5, 130, "bo")
    assert [(each["author"], each["text"]) for each in read["replies"]] == [("ann", "Dust")]
    assert news(team.ann)[0] == "eve commented on a.png, face 1"
    assert news(team.eve) == [
        f"{what} comment 1 on a.png, face 1" for what in ("bo resolved your", "ann replied to")
    ]
    reopened = team.eve.put(
        f"/api/comments/{thread['id']}/resolution/", {"is_resolved": False}, format="json"
    )
    assert reopened.json()["resolved_by"] is None


def test_only_members_are_mentioned_and_words_stay_text(team, log_in):
    stranger = log_in("stranger")
    text = "<b>@VIC</b>, ask @stranger, @anna or me@bo. Thanks @cy. @cy @eve"
    assert comment(team.eve, team.face, text).json()["mentions"] == ["cy", "eve", "vic"]
    assert news(team.vic) == news(team.cy) == ["eve mentioned you on a.png, face 1"]
    assert news(stranger) == news(team.ann) == news(team.bo) == news(team.eve) == []
    shown = team.vic.get(f"/faces/{team.face.id}/team/").text
    assert '&lt;b&gt;<strong class="mention">@VIC</strong>&lt;/b&gt;, ask @stranger' in shown
    assert 'value="ann"' in shown
    assert 'value="stranger"' not in shown


@pytest.mark.parametrize(
    ("text", "spot", "cause"),
    [
        (" ", {}, "blank"),
        ("a" * 4001, {}, "4000"),
        ("a", {"x": 1}, "both x and y"),
        ("a", {"x": 512, "y": 1}, "outside the photo"),
        ("a", {"x": "NaN", "y": 1}, "number|outside"),
    ],
    ids=range(5),
)
def test_a_bad_comment_is_refused(team, text, spot, cause):
    reply = comment(team.ann, team.face, text, **spot)
    assert reply.status_code == 400
    assert any(each in reply.text for each in cause.split("|"))


def test_comments_have_a_limit(team, monkeypatch):
    monkeypatch.setattr(comments, "MOST_COMMENTS", 1)
    assert [comment(team.ann, team.face, "a").status_code for _ in range(2)] == [201, 400]


def test_a_notification_is_read_by_following_it_or_by_hand(team):
    for _ in range(3):
        comment(team.eve, team.face, "@ann")
    first, second, _ = team.ann.get("/api/notifications/").json()["results"]
    assert team.bo.get(f"/notifications/{first['id']}/").status_code == 404
    assert team.ann.get(f"/notifications/{first['id']}/").url == first["url"]
    team.ann.patch(f"/api/notifications/{second['id']}/", {"is_read": True}, format="json")
    assert unread(team.ann) == 1
    assert "<span>1</span>" in team.ann.get("/notifications/").text
    team.ann.delete("/api/notifications/unread/")
    assert unread(team.ann) == 0
    team.ann.patch(f"/api/notifications/{second['id']}/", {"is_read": False}, format="json")
    assert unread(team.ann) == 1


def test_a_notification_quotes_a_comment_but_not_to_one_who_works_independently(team):
    def quotes(client):
        return [
            each["quote"] for each in client.get("/api/notifications/").json()["results"] if each["quote"]
        ]

    comment(team.eve, team.face, "@ann @vic\n<b>low</b>")
    assert "<q>@ann @vic &lt;b&gt;low&lt;/b&gt;</q>" in team.ann.get("/notifications/").text
    assign(team.eve, [team.face], "ann", "bo", independent=True)
    comment(team.eve, team.face, "@ann @vic high")
    assert (quotes(team.ann), quotes(team.vic)) == ([], ["@ann @vic high", "@ann @vic <b>low</b>"])


def test_opening_a_face_reads_its_notifications_and_no_others(team):
    for face in (team.face, add_photo(team.case, "b.png")[0]):
        comment(team.eve, face, "@ann @bo")
    team.ann.get(f"/faces/{team.face.id}/team/")
    assert unread(team.ann) == 2
    team.ann.get(reverse("annotator", args=[team.face.id]))
    assert (unread(team.ann), unread(team.bo)) == (1, 2)


def test_no_notification_tells_of_a_case_that_the_user_has_left(team):
    assign(team.eve, [team.face], "ann")
    (told,) = team.ann.get("/api/notifications/").json()["results"]
    assert told["case_title"] == "Harbour"
    Membership.objects.filter(user=team.ann.user).delete()
    assert (news(team.ann), unread(team.ann)) == ([], 0)
    assert team.ann.get(f"/notifications/{told['id']}/").status_code == 404
    for path in ("/", "/notifications/", "/tasks/", "/tasks/?state=to_do"):
        assert not any(word in team.ann.get(path).text for word in ("Harbour", "a.png"))
