"""An examiner's work survives two tabs and an ended login, and a colleague verifies it blind."""

from playwright.sync_api import expect

from tests.browser.doing import log_in, press
from tests.browser.looking import assert_accessible
from tests.web.running import PASSWORD

USERS = ("vera",)
ADD_CASE = """
from frweb.accounts.models import User
from frweb.cases.services import create_case
from tests.web.examining import add_face
case = create_case(User.objects.get(username="admin"), "Harbour")
add_face(case, "quay.png", status="questioned")
add_face(case, "quill.png", status="known")
"""


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def finding(page, component, verdict):
    return page.get_by_role("radiogroup", name=component, exact=True).get_by_label(verdict)


def expect_saved(page):
    expect(page.locator("#save-words")).to_have_text("Saved")


def conclude(page, conclusion):
    press(page, "Set the rest to not visible")
    page.get_by_label(conclusion, exact=True).check()
    if not (reasoning := page.get_by_label("Reasoning")).input_value():
        press(page, "Sign")
        expect(reasoning).to_be_focused()
        reasoning.fill("The ears differ")
    press(page, "Sign")
    expect(page.get_by_role("dialog")).to_contain_text(conclusion)
    press(page, "Sign and freeze")
    expect(page.get_by_text("Signed by").first).to_be_visible()


def start_examination(page):
    follow(page, "Harbour")
    follow(page, "Examinations")
    follow(page, "New examination")
    page.get_by_role("group", name="Questioned face").get_by_label("quay.png").check()
    page.get_by_role("group", name="Reference face").get_by_label("quill.png").check()
    assert_accessible(page)
    press(page, "Start the examination")
    expect_saved(page)


def mark_a_pair(page, x):
    for side in ("questioned", "reference"):
        page.get_by_role("application", name=f"The {side} photo").click(position={"x": x, "y": 250})


def test_work_is_never_lost_and_a_disagreement_is_shown(install, server, open_page):
    install.python(ADD_CASE)
    first, page = open_page(), open_page()
    first.goto(server.address)
    log_in(first)
    start_examination(first)
    press(first, "Sign")
    expect(first.get_by_role("alert")).to_contain_text("Still without one: 19")

    with first.expect_popup() as opened:
        first.evaluate("void open(location.href)")
    second = opened.value
    expect_saved(second)
    finding(first, "Nose", "Similar").check()
    press(first, "Add markers")
    mark_a_pair(first, 200)
    finding(first, "Mouth", "Similar").check()
    mark_a_pair(first, 280)
    expect(first.get_by_label("Component of marker 2")).to_have_value("mouth")
    expect(first.get_by_label("Component of marker 1")).to_have_value("nose")
    expect_saved(first)
    second.get_by_label("Reasoning").fill("A broad bridge")
    expect(finding(second, "Nose", "Similar")).to_be_checked()
    expect_saved(second)
    second.close()

    first.context.clear_cookies()
    press(first, "Add a note on nose")
    first.get_by_label("Note on nose", exact=True).fill("Typed while logged out")
    expect(first.get_by_text("Your login has ended")).to_be_visible()
    first.on("dialog", lambda dialog: dialog.accept())
    first.reload()
    log_in(first)
    expect(first.get_by_label("Note on nose", exact=True)).to_have_value("Typed while logged out")
    expect(first.get_by_label("Reasoning")).to_have_value("A broad bridge")
    assert_accessible(first)
    conclude(first, "Support for the same person")
    press(first, "Assign a verifier")
    first.get_by_label("Verifier", exact=True).select_option("vera")
    expect(first.get_by_text("so they can verify blind")).to_be_visible()
    press(first, "Assign")
    expect(first.get_by_text("Awaiting verification")).to_be_visible()

    page.goto(server.address)
    page.get_by_label("Username").fill("vera")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.get_by_role("link", name="From admin").click()
    finding(page, "Ears", "Different").check()
    assert not any(word in page.content() for word in ("Harbour", "quill", "broad bridge"))
    conclude(page, "Support for different people")
    assert_accessible(page)

    first.reload()
    expect(first.get_by_text("Verifier disagrees")).to_be_visible()
    expect(first.get_by_text("Findings differ")).to_have_count(3)
    assert_accessible(first)
