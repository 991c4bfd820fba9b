"""Cases, members, accounts and the log. The tests share one server, and each makes its own case."""

import csv

from playwright.sync_api import expect

from tests.browser.doing import follow, press
from tests.browser.looking import assert_accessible
from tests.web.running import PASSWORD


def test_a_colleague_is_invited_joins_the_sample_case_and_is_deactivated(server, home, open_page):
    follow(home, "Users")
    home.get_by_label("Username").fill("ben")
    press(home, "Invite")
    home.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(home, "Copy the link")
    expect(home.get_by_role("status")).to_have_text("Copied")
    assert_accessible(home)
    colleague = open_page()
    colleague.goto(home.evaluate("navigator.clipboard.readText()"))
    for box in colleague.locator("[type=password]").all():
        box.fill(PASSWORD)
    colleague.keyboard.press("Enter")
    press(colleague, "Open a sample case")
    colleague.wait_for_url("**/cases/*/")
    case_address = colleague.url
    assert home.goto(case_address).status == 404
    assert_accessible(home)

    follow(colleague, "Settings")
    colleague.get_by_label("Colleague's username").fill("nobody")
    press(colleague, "Add member")
    expect(colleague.get_by_role("alert")).to_contain_text("no user named")
    colleague.get_by_label("Colleague's username").fill("admin")
    press(colleague, "Add member")
    with colleague.expect_response("**/api/members/*/"):
        colleague.get_by_label("Role of admin").select_option("annotator")
    colleague.get_by_label("Role of ben").select_option("viewer")
    assert_accessible(colleague)
    press(colleague, "Change role")
    expect(colleague.get_by_role("alert")).to_contain_text("needs an owner")
    expect(colleague.get_by_label("Role of ben")).to_have_value("owner")
    assert_accessible(colleague)
    home.goto(case_address + "settings/")
    expect(home.get_by_label("Notes")).to_be_disabled()

    follow(home, "Users")
    press(home, "Deactivate ben")
    home.keyboard.press("Escape")
    press(home, "Deactivate ben")
    press(home, "Deactivate")
    expect(home.get_by_role("button", name="Reactivate ben")).to_be_visible()
    assert_accessible(home)
    colleague.reload()
    expect(colleague.get_by_role("heading", name="Log in")).to_be_visible()


def test_a_case_is_made_edited_in_two_places_found_and_accounted_for(server, home):
    press(home, "New case")
    dialog = home.get_by_role("dialog")
    dialog.get_by_label("Title").fill("Quayside")
    dialog.get_by_label("Tags").fill("x" * 41)
    press(home, "Create case")
    expect(dialog.get_by_role("alert")).to_contain_text("at most 40 characters")
    assert_accessible(home)
    dialog.get_by_label("Tags").fill("CCTV, night")
    press(home, "Create case")
    follow(home, "Settings")

    with server.api() as api:
        address = f"/api/cases/{home.url.split('/')[-3]}/"
        api.patch(address, json={"notes": "From a script", "purpose": "Request 4"}).raise_for_status()
        api.post("/api/cases/", json={"title": "Elsewhere"}).raise_for_status()
    home.get_by_label("Notes").fill("From the page")
    press(home, "Save")
    expect(home.get_by_text("Theirs: From a script")).to_be_visible()
    expect(home.get_by_label("Notes")).to_have_value("From the page")
    expect(home.get_by_label("Purpose")).to_have_value("Request 4")
    press(home, "Close the case")  # saves first
    expect(home.get_by_label("Notes")).to_be_disabled()
    expect(home.get_by_label("Notes")).to_have_value("From the page")

    follow(home, "Timeline")
    expect(home.get_by_text("Closed the case")).to_be_visible()
    assert_accessible(home)
    follow(home, "Log")
    home.get_by_label("Action").select_option("case.changed")
    expect(home.get_by_text("2 entries")).to_be_visible()
    with home.expect_download() as download:
        home.get_by_role("link", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["number"] for row in csv.DictReader(file)] == ["2", "3"]
    press(home, "Check the log")
    expect(home.get_by_text("intact up to entry 5")).to_be_visible()
    assert_accessible(home)

    home.goto(server.address)
    home.get_by_role("searchbox").fill("night request")
    expect(home.locator("#case-list tbody tr")).to_have_count(1)
    expect(home.locator("#case-list tbody tr")).to_contain_text("Quayside")
    expect(home.get_by_role("searchbox")).to_be_focused()
    assert_accessible(home)


def test_the_api_page_and_the_account_menu(home):
    follow(home, "API")
    home.locator('.opblock-tag[data-tag="cases"]').click()
    expect(home.get_by_text("Create a case that you own")).to_be_visible()
    assert_accessible(home)
    home.get_by_text("Create a case that you own").click()
    press(home, "Try it out")
    press(home, "Execute")
    expect(home.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    assert_accessible(home)

    press(home, "admin")
    follow(home, "Change password")
    home.wait_for_url("**/accounts/password/")
    assert_accessible(home)
    press(home, "admin")
    press(home, "Log out")
    home.wait_for_url("**/accounts/login/")
    assert_accessible(home)
