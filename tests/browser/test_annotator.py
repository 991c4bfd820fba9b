"""The annotator in Chromium: its tools, and the work that it must not lose."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from frweb.annotations.content import mask_of
from tests.browser.annotating import Photo, expect_saved, nudge
from tests.browser.doing import press
from tests.browser.looking import assert_accessible
from tests.web import photos
from tests.web.running import PASSWORD, wait_for

USERS = ("anna", "ben")


@pytest.fixture(scope="module")
def api(server):
    with server.api("anna") as client:
        yield client


@pytest.fixture
def add_photo(api):
    case = api.post("/api/cases/", json={"title": "Harbour"}).json()["id"]
    api.post(f"/api/cases/{case}/members/", json={"username": "ben", "role": "annotator"}).raise_for_status()

    def add_photo(content):
        exhibit = api.post(f"/api/cases/{case}/exhibits/", files={"file": ("photo.jpg", content)}).json()[
            "id"
        ]
        wait_for(lambda: api.get(f"/api/exhibits/{exhibit}/").json()["job"]["state"] in ("done", "failed"))
        return api.get(f"/api/exhibits/{exhibit}/").json()

    return add_photo


@pytest.fixture
def face(add_photo):
    return add_photo(photos.one_face())["faces"][0]["id"]


@pytest.fixture
def visit(server, open_page):
    """Opens an address as a user, in a browser of their own."""

    def visit(name, path):
        page = open_page()
        page.goto(server.address + path)
        log_in(page, name)
        expect(page.get_by_role("application")).to_be_visible()
        expect(page.locator("#loading")).to_be_hidden()
        return page

    return visit


def log_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")


def stored(api, face):
    return api.get(f"/api/faces/{face}/annotation/").json()["revision"]


def places(revision):
    return np.array([(point["x"], point["y"]) for point in revision["points"]])


def shifts(api, face, since):
    """The points, from 1, that have moved, and by how much."""
    moves = (places(stored(api, face)) - places(since)).round(1)
    return {int(index) + 1: tuple(moves[index]) for index in np.flatnonzero(moves.any(1))}


def screen(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)


def test_the_tools_edit_undo_compare_and_restore(api, face, visit):
    page = visit("anna", f"/faces/{face}/annotate/")
    automatic, photo = stored(api, face), Photo(page)
    first_preview = page.get_by_alt_text("A rough reconstruction")
    expect(first_preview).to_be_visible()
    first_picture = first_preview.get_attribute("src")
    chin, brow = places(automatic)[[8, 19]]

    photo.drag(chin)
    expect(page.get_by_text("The lowest point of the chin.")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    photo.drag(chin, chin + np.array([0, 5]))
    photo.drag(brow)
    for key in ("g", "Shift+ArrowUp", "Escape", ".", "h", "o"):
        page.keyboard.press(key)
    for corner in ((200, 140), (250, 140), (250, 160), (200, 160), (200, 140)):
        photo.drag(corner)
    page.keyboard.press("e")
    photo.drag((225, 130), (225, 170))
    expect_saved(page)
    moved, edited = shifts(api, face, automatic), stored(api, face)
    assert moved.pop(9) == pytest.approx((0, 5), abs=0.3)
    assert moved == dict.fromkeys(range(18, 23), (0, -5))
    assert [point["hidden"] for point in edited["points"]] == [True] + [False] * 67
    assert mask_of(edited["mask"], 512, 512)[150, [198, 202, 225, 248, 252]].tolist() == [0, 1, 0, 1, 0]
    expect(first_preview).not_to_have_attribute("src", first_picture)

    for key in ("Control+z", "Control+z", "Control+y"):
        page.keyboard.press(key)
    expect_saved(page)
    assert mask_of(stored(api, face)["mask"], 512, 512)[150, 225]

    plain = screen(page)
    page.get_by_label("Gamma").fill("60")
    assert screen(page)[300:500, 400:800].mean() > plain[300:500, 400:800].mean() + 15
    expect_saved(page)

    page.get_by_role("radio", name="History").check()
    expect(page.get_by_role("list", name="Revisions").get_by_role("listitem")).to_have_count(2)
    page.get_by_role("button", name="The model").filter(has_text="Automatic").click()
    expect(page.get_by_text("Since revision 1 (green): 7 points changed")).to_be_visible()
    assert_accessible(page)
    press(page, "Restore")
    expect(page.get_by_text("Restored · From revision 1")).to_be_visible()
    assert shifts(api, face, automatic) == {}
    page.keyboard.press("Control+z")
    expect_saved(page)
    assert len(shifts(api, face, automatic)) == 6
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Choose the whole feature")
    assert_accessible(page)
    page.set_viewport_size({"width": 1024, "height": 768})
    assert page.get_by_role("application").bounding_box()["width"] > 900


def test_two_people_on_one_face_merge_and_see_their_conflict(api, face, visit):
    anna, ben = (visit(name, f"/faces/{face}/annotate/") for name in ("anna", "ben"))
    automatic = stored(api, face)
    expect(anna.get_by_text("Also here: ben")).to_be_visible()
    expect(ben.get_by_text("Also here: anna")).to_be_visible()

    ben.context.set_offline(True)
    nudge(ben, 2, "ArrowDown")
    nudge(ben, 9, "ArrowLeft", 2)
    expect(ben.get_by_text("The server cannot be reached. Your work is kept")).to_be_visible()
    nudge(anna, 1, "ArrowUp")
    nudge(anna, 9, "ArrowRight", 3)
    expect_saved(anna)
    ben.context.set_offline(False)

    expect(ben.get_by_text("You and anna both changed point 9.")).to_be_visible()
    expect(ben.locator("#save-state")).to_have_text("Conflict")
    assert shifts(api, face, automatic) == {1: (0, -1), 2: (0, 1), 9: (3, 0)}
    assert_accessible(ben)
    press(ben, "Keep mine")
    expect_saved(ben)
    assert shifts(api, face, automatic) == {1: (0, -1), 2: (0, 1), 9: (-2, 0)}

    # Anna sees his choice, and her undo takes back only what is still hers.
    expect(anna.get_by_text("Placed by ben.")).to_be_visible()
    for _ in range(2):
        press(anna, "Undo")
    expect_saved(anna)
    assert shifts(api, face, automatic) == {2: (0, 1), 9: (-2, 0)}


def test_work_outlives_an_expired_login_and_a_closed_tab(api, face, visit):
    page = visit("ben", f"/faces/{face}/annotate/")
    automatic, address = stored(api, face), page.url
    page.context.clear_cookies(name="frweb_session")
    nudge(page, 31, times=2)
    expect(page.locator("#save-state")).to_have_text("Not saved")
    expect(page.get_by_text("Your login has ended. Your work is kept")).to_be_visible()
    assert shifts(api, face, automatic) == {}

    with page.expect_popup() as popup:
        page.get_by_role("link", name="Log in").click()
    other_tab = popup.value
    log_in(other_tab, "ben")
    expect_saved(page)
    assert shifts(api, face, automatic) == {31: (2, 0)}

    page.context.clear_cookies(name="frweb_session")
    nudge(page, 32)
    page.on("dialog", lambda question: question.accept())
    page.goto("about:blank")
    other_tab.goto(address)
    log_in(other_tab, "ben")
    expect(other_tab.get_by_text("Work that had not been saved was put back.")).to_be_visible()
    expect_saved(other_tab)
    assert shifts(api, face, automatic) == {31: (2, 0), 32: (1, 0)}
    assert stored(api, face)["author"] == "ben"


def test_the_brush_is_under_the_cursor_when_zoomed_on_a_rotated_phone_photo(api, add_photo, visit, portrait):
    upright = np.array(Image.fromarray(portrait[:400, 80:380]).resize((2400, 3200)))
    mark = np.array([1290, 1010])
    upright[mark[1] - 6 : mark[1] + 7, mark[0] - 6 : mark[0] + 7] = (0, 0, 255)
    upright[mark[1], mark[0]] = (0, 255, 0)  # one pixel, which the reduced copies blur away
    exif = Image.Exif()
    exif[0x0112] = 6
    exhibit = add_photo(photos.encode(np.rot90(upright), quality=100, subsampling=0, exif=exif))
    face = exhibit["faces"][0]["id"]
    page = visit("anna", f"/faces/{face}/annotate/")

    def centre_of(colour):
        found = np.argwhere(np.abs(screen(page) - colour).max(2) < 40)
        return (found.mean(0)[::-1] + 0.5).tolist()

    page.keyboard.press("l")
    page.mouse.move(*centre_of((0, 0, 255)))
    page.mouse.wheel(0, -1750)
    expect(page.locator("#zoom")).to_have_text(re.compile(r"1\d\d\d%"))
    page.keyboard.press("b")
    for width in ("0", "3"):
        expect(page.get_by_text("Original pixels")).to_be_visible()
        page.get_by_label("Width").fill(width)
        place = centre_of((0, 255, 0))
        page.mouse.click(*place)
        page.mouse.move(0, 0)
        expect_saved(page)
        painted = np.argwhere(mask_of(stored(api, face)["mask"], 2400, 3200))[:, ::-1]
        assert painted.mean(0) == pytest.approx(mark, abs=0.5)
        assert np.ptp(painted, axis=0) + 1 == pytest.approx([2 ** int(width)] * 2, abs=1)
        assert screen(page)[int(place[1]), int(place[0]), 0] > 60, "The tint should be on that pixel"
        press(page, "Undo")
        press(page, "Turn the view")


def test_a_face_that_was_not_found_is_marked_by_hand(api, add_photo, visit, portrait):
    exhibit = add_photo(photos.encode(portrait // 128 + 10, "PNG"))
    assert exhibit["faces"] == []
    page = visit("ben", f"/exhibits/{exhibit['id']}/add-face/")
    Photo(page).drag((175, 72), (273, 176))
    photo, anchors = Photo(page), [(195, 100), (256, 104), (222, 175)]
    for anchor in anchors:
        expect(page.get_by_role("button", name="Add the face")).to_be_disabled()
        photo.drag(anchor)
    assert_accessible(page)
    press(page, "Add the face")
    expect(page.get_by_text("3 of 68 placed by hand.")).to_be_visible()
    points = places(stored(api, page.url.split("/")[-3]))
    assert points[[36, 45, 8]] == pytest.approx(np.array(anchors), abs=0.5)
    assert points[30] == pytest.approx((225, 126), abs=6)


def test_an_open_polygon_is_closed_by_a_change_of_tool(api, face, visit):
    page = visit("anna", f"/faces/{face}/annotate/")
    photo = Photo(page)
    page.get_by_role("radio", name="Polygon").check()
    for corner in ((200, 130), (250, 130), (225, 170)):
        photo.drag(corner)
    page.get_by_role("radio", name="Brush").check()
    expect_saved(page)
    assert sum(stored(api, face)["mask"][1::2]) == pytest.approx(50 * 40 / 2, rel=0.1)


def test_offline_edits_move_to_an_independent_round_that_starts_meanwhile(api, add_photo, visit):
    exhibit = add_photo(photos.one_face())
    face = exhibit["faces"][0]["id"]
    page, before = visit("anna", f"/faces/{face}/annotate/"), stored(api, face)
    page.context.set_offline(True)
    nudge(page, 9, "ArrowDown", 3)
    expect(page.locator("#save-state")).to_have_text("Not saved")
    asked = {"faces": [face], "assignees": ["anna", "ben"], "independent": True}
    api.post(f"/api/cases/{exhibit['case']}/tasks/", json=asked).raise_for_status()
    page.context.set_offline(False)
    expect_saved(page)
    assert api.get(f"/api/faces/{face}/annotation/").json()["line"] is not None
    assert shifts(api, face, before) == {9: (0, 3)}
