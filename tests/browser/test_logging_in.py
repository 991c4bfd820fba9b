import pytest
from playwright.sync_api import expect

from tests.browser.doing import follow, log_in, press
from tests.browser.looking import assert_accessible
from tests.web.logging_in import code, running_provider


@pytest.fixture
def site(install):
    with running_provider() as provider, install.serving("--no-worker", **provider.environment) as server:
        provider.know("1001", preferred_username="a.quill")
        yield server


def see(page, heading):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    page.wait_for_load_state()
    assert_accessible(page)


def log_in_at_the_provider(page):
    # The mock's own form would fetch a stylesheet from outside.
    form = {"body": "<form method=post><input name=sub></form>", "content_type": "text/html"}
    page.route(
        "**/oauth2/authorize?*",
        lambda route: route.fulfill(**form) if route.request.method == "GET" else route.continue_(),
    )
    press(page, "Continue with Harbour ID")
    page.locator("input[name=sub]").fill("1001")
    page.keyboard.press("Enter")


def test_from_an_invitation_to_single_sign_on_a_second_factor_and_a_token(site, open_page):
    administrator, ada = open_page(), open_page(permissions=["clipboard-read", "clipboard-write"])
    administrator.goto(f"{site.address}/users/")
    see(administrator, "Log in")
    log_in(administrator)
    administrator.locator("#id_username").fill("ada")
    press(administrator, "Invite")
    ada.goto(administrator.locator("#password-link").inner_text())
    see(ada, "Choose how to log in")
    log_in_at_the_provider(ada)

    press(ada, "ada")
    follow(ada, "Login and security")
    follow(ada, "Set up")
    see(ada, "Set up a second factor")
    ada.keyboard.type(code(ada.locator("#key").inner_text()) + "\n")
    see(ada, "Your recovery codes")
    press(ada, "Copy the codes")
    expect(ada.get_by_role("status")).to_have_text("Copied")
    recovery_codes = ada.evaluate("navigator.clipboard.readText()").split()

    press(ada, "ada")
    press(ada, "Log out")
    log_in_at_the_provider(ada)
    see(ada, "Type your code")
    ada.keyboard.type(recovery_codes[9] + "\n")
    press(ada, "ada")
    follow(ada, "Login and security")
    see(ada, "Login and security")

    follow(ada, "Manage")
    see(ada, "API tokens")
    follow(ada, "New token")
    see(ada, "New API token")
    ada.get_by_label("Name").fill("Nightly import")
    ada.get_by_label("Work on cases").check()
    press(ada, "Make the token")
    see(ada, "Copy the token “Nightly import”")
    script = {"Authorization": f"Bearer {ada.locator('#secret').inner_text()}"}
    assert ada.request.get(f"{site.address}/api/cases/", headers=script).status == 200

    follow(administrator, "Back to the users")
    see(administrator, "Users")
    follow(administrator, "All API tokens")
    see(administrator, "UsersAll API tokens")
    press(administrator, "Revoke Nightly import")
    press(administrator, "Revoke")
    expect(administrator.get_by_text("Revoked on")).to_be_visible()
    assert ada.request.get(f"{site.address}/api/cases/", headers=script).status == 401
