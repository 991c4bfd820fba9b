"""Enrolling on the page, and a shared face as an outsider sees it."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.doing import press
from tests.browser.looking import assert_accessible
from tests.web import photos
from tests.web.running import finished, start_recovery

PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


def test_a_folder_is_enrolled_and_a_face_is_shared(server, home, open_page, tmp_path):
    enrol_a_folder(home, tmp_path / "staff")
    with server.api() as api:
        recovery = finished(api, start_recovery(api, photos.one_face()))
    home.goto(f"{server.address}/recoveries/{recovery['id']}/")
    press(home, "Share")
    expect(home.get_by_text("only on this computer")).to_be_visible()
    home.get_by_label("Password").fill("a long secret")
    home.get_by_label("Allow download").check()
    home.get_by_label("Allow embedding").check()
    home.get_by_label("The site that may embed it").fill(server.address)
    press(home, "Make link")
    expect(home.get_by_role("button", name="Revoke")).to_be_visible()
    assert_accessible(home)
    link = home.get_by_label("Link", exact=True).input_value()

    phone, asked = home.context.browser.new_page(**PHONE), []
    phone.on("request", lambda request: asked.append(request.url + request.headers.get("referer", "")))
    unlock(phone, link, "a guess")
    expect(phone.get_by_role("alert")).to_contain_text("not the password")
    unlock(phone, link)
    turn_by_touch(phone)
    assert_accessible(phone)
    assert not any(link.partition("#")[2] in each for each in asked)

    plain = open_page("--disable-3d-apis")
    html = home.get_by_label("HTML that embeds it").input_value()
    plain.route("**/host", lambda route: route.fulfill(content_type="text/html", body=html))
    plain.goto(f"{server.address}/host")
    frame = plain.frame_locator("iframe")
    frame.get_by_label("Password").fill("a long secret")
    press(frame, "Open")
    expect(frame.get_by_alt_text("A frontal picture")).to_have_js_property("naturalWidth", 640)
    with plain.expect_download() as download:
        press(frame, "Download")
    assert download.value.path().read_bytes().startswith(b"glTF")

    home.get_by_role("button", name="Revoke").click()
    expect(home.get_by_text("Revoked")).to_be_visible()
    press(frame, "Download")
    expect(frame.get_by_text("This link does not work")).to_be_visible()


def enrol_a_folder(page, folder):
    (folder / "Zoë").mkdir(parents=True)
    (folder / "Zoë" / "pair.jpg").write_bytes(photos.two_faces())
    for extra in (1, 2):
        (folder / f"group {extra}.jpg").write_bytes(photos.two_faces() + bytes(extra))
    (folder / "blank.jpg").write_bytes(photos.no_face())
    (folder / "names.csv").write_text("file,name\nZoë,Eileen Collins", encoding="utf-8")
    page.get_by_role("link", name="Galleries").click()
    press(page, "New gallery")
    page.get_by_label("Name").fill("Staff")
    page.get_by_label("Purpose").fill("Elimination")
    press(page, "Create")
    page.get_by_role("link", name="Enrol photos").click()
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    page.get_by_label("Source").fill("Passes")
    assert_accessible(page)
    press(page, "Enrol")
    expect(page.get_by_role("dialog")).to_contain_text("Eileen Collins")
    assert_accessible(page)
    press(page, "Enrol them")
    expect(page.get_by_role("heading", name="Enrolment finished")).to_be_visible()
    expect(page.get_by_role("row", name="blank.jpg")).to_contain_text("No face")
    assert_accessible(page)
    page.get_by_role("button", name=re.compile("Face 2 of .*pair.jpg")).click()
    press(page, "Take the central face of all 2")
    expect(page.get_by_role("dialog")).to_contain_text("a bystander will be enrolled")
    assert_accessible(page)
    press(page, "Take the central faces")
    expect(page.get_by_role("heading", name="Which face is meant?")).to_be_hidden()
    expect(page.get_by_role("heading", name="Enrolment finished")).to_be_visible()
    page.get_by_role("link", name="See the people").click()
    page.get_by_role("link", name="Eileen Collins").click()
    expect(page.get_by_text("Picked among 2")).to_be_visible()
    assert_accessible(page)


def unlock(page, link, password="a long secret"):
    page.goto(link)
    page.get_by_label("Password").fill(password)
    press(page, "Open")


def turn_by_touch(page):
    def pixels():
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return np.array(Image.open(io.BytesIO(page.locator("canvas").screenshot())), float)

    expect(page.get_by_role("button", name="Frontal")).to_be_enabled()
    before, device = pixels(), page.context.new_cdp_session(page)
    for kind, x in (("touchStart", 120), ("touchMove", 180), ("touchMove", 240)):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 300}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert np.abs(pixels() - before).mean() > 3
