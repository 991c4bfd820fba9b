"""Two accounts take a photo of a face under a scarf from a search to a report and a shared link."""

import io
import re

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.browser.doing import add_photos, create_case, enrol_volunteers, follow, press, report_pages
from tests.browser.looking import assert_accessible, assert_every_page_fits_a_phone, outline
from tests.web import photos
from tests.web.running import PASSWORD

PEOPLE = "004", "008", "012", "017", "021"
WANTED = "Volunteer 004"
TITLE = "Harbour warehouse burglaries, north quay and customs shed, ref_2027_0001_CCTV_export_final"
FIRST_OPINION = "The brows are alike in arch and spacing"
SCARF = (118, 335), (250, 296), (378, 335), (400, 550), (100, 550)
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def test_from_enrolment_to_a_candidate_a_verified_report_and_a_link(sface, shared, home, open_page, tmp_path):
    examiner, verifier, london = home, open_page(), shared / "data" / "london" / "test"
    invite(examiner, verifier)
    enrol_volunteers(examiner, london, PEOPLE, tmp_path / "known")
    case = add_evidence(examiner, london / PEOPLE[0] / "smiling_front.jpg")
    search = find_the_candidate(examiner)
    examine(examiner)
    verify_blind(verifier, withheld=(case, search, examiner.url))
    examiner.reload()
    expect(examiner.locator("#examination-name")).to_contain_text("Verified blind")
    examiner.goto(case)
    report(examiner)
    follow(examiner, "Evidence")
    look_on_a_phone(open_page(**PHONE), share(examiner), case)
    examine_from_one_to_one(examiner, case)
    assert_every_page_fits_a_phone(examiner)


def invite(administrator, colleague):
    follow(administrator, "Users")
    administrator.get_by_label("Username").fill("vera")
    press(administrator, "Invite")
    colleague.goto(administrator.locator("#password-link").inner_text())
    for box in colleague.locator("[type=password]").all():
        box.fill(PASSWORD)
    press(colleague, "Set the password")
    expect(colleague.get_by_role("button", name="vera")).to_be_visible()


def add_evidence(page, portrait):
    """Another photo than the enrolled one, smaller and under a scarf that frweb must find by itself."""
    photo = Image.open(portrait)
    ImageDraw.Draw(photo).polygon(SCARF, fill=(40, 60, 120))
    follow(page, "Cases")
    create_case(page, TITLE)
    add_photos(page, {"door.jpg": photos.encode(np.array(photo.reduce(2)))})
    return page.url


def find_the_candidate(page):
    follow(page, "Search")
    page.get_by_label("Basis").fill("Exercise 7")
    assert_accessible(page)
    press(page, "Search")
    expect(page.get_by_role("heading", name="How far the rates hold")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("Investigative lead only")
    expect(page.get_by_role("article")).to_have_text([re.compile(WANTED)])
    expect(page.get_by_role("region", name="On record")).to_contain_text("Lower face hidden")
    for picture in ("original photo", "gallery's photo"):
        expect(page.get_by_role("article").get_by_alt_text(picture)).not_to_have_js_property(
            "naturalWidth", 0
        )
    assert_accessible(page)
    return page.url


def examine(page):
    press(page, "Examine")
    page.get_by_role("radiogroup", name="Eyebrows").get_by_label("Similar").check()
    press(page, "Add markers")
    for side in ("questioned", "reference"):
        pane = page.get_by_role("group", name=f"The {side} photo")
        expect(pane).to_have_attribute("aria-busy", "false")
        pane.locator("canvas").click()
    expect(page.locator("#component-eyebrows .marker-numbers")).to_have_text("1")
    sign(page, FIRST_OPINION)
    press(page, "Assign a verifier")
    page.get_by_label("Verifier", exact=True).select_option("vera")
    expect(page.get_by_text("so they can verify blind")).to_be_visible()
    press(page, "Assign")
    expect(page.locator("#second-opinions")).to_contain_text("Awaited")


def sign(page, reasoning):
    press(page, "Set the rest to not visible")
    page.get_by_label("Support for the same person", exact=True).check()
    page.get_by_label("Reasoning").fill(reasoning)
    press(page, "Sign")
    press(page, "Sign and freeze")
    expect(page.get_by_label("Reasoning")).to_have_count(0)


def verify_blind(page, withheld):
    page.reload()
    page.get_by_role("link", name=re.compile(r"^Verification \w")).click()
    expect(page.get_by_role("group", name="The reference photo")).to_have_attribute("aria-busy", "false")
    assert [each for each in (WANTED, FIRST_OPINION, "Harbour", "London") if each in page.content()] == []
    assert [page.request.get(address).status for address in withheld] == [404] * len(withheld)
    page.get_by_role("radiogroup", name="Eyes", exact=True).get_by_label("Similar").check()
    sign(page, "The lids fold in the same way")


def report(page):
    pages = report_pages(page)
    assert all("CONCLUSIONS VERIFIED BLIND" in text for text in pages)
    assert [each for each in ("Exercise 7", WANTED, FIRST_OPINION) if each not in " ".join(pages)] == []


def share(page):
    page.get_by_role("article", name="door.jpg").get_by_role("button", name="Recover").click()
    page.get_by_role("link", name="Open in 3D").click()
    page.wait_for_load_state()
    expect(title := page.get_by_role("heading", level=1)).to_have_text("Recovery 1: door.jpg, face 1")
    assert title.evaluate("(h) => [h, ...h.children].every((e) => e.scrollWidth <= e.clientWidth)")
    press(page, "Share")
    press(page, "Make link")
    expect(link := page.get_by_label("Link", exact=True)).to_be_visible()
    return link.input_value()


def look_on_a_phone(page, link, case):
    page.goto(link)
    expect(page.get_by_role("button", name="Frontal")).to_be_enabled()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    pixels = np.array(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"), float)
    assert 0.1 < outline(pixels[4:-4, 4:-4]).mean() < 0.9
    assert [each for each in (WANTED, "Harbour", "door.jpg") if each in page.content()] == []
    assert_accessible(page)
    assert "/accounts/login/" in page.request.get(case).url


def examine_from_one_to_one(page, case):
    page.goto(case)
    page.get_by_role("article", name="door.jpg").get_by_role("link", name="Search").click()
    follow(page, "One to one")
    page.get_by_label("Case or gallery").select_option(label="London")
    press(page, f"Volunteer {PEOPLE[1]}")
    page.get_by_label("Basis").fill("Elimination")
    press(page, "Compare")
    press(page, "Examine")
    expect(page.locator("#examination-name")).to_contain_text("Examination 2")
