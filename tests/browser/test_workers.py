import pytest
from playwright.sync_api import expect

from tests.browser.looking import assert_accessible


@pytest.fixture(scope="module")
def server(install):
    with install.serving("--no-worker") as server:
        yield server


def test_an_administrator_sees_work_waiting_and_cancels_it_by_keyboard(server, home):
    home.goto(f"{server.address}/workers/")
    expect(home.get_by_text("No worker is running")).to_be_visible()
    assert_accessible(home)

    with server.api() as api:
        api.post("/api/cases/sample/").raise_for_status()
    home.reload()
    assert_accessible(home)
    home.get_by_role("button", name="Cancel: Find faces").press("Enter")
    dialog = home.get_by_role("dialog", name="Cancel the job “Find faces")
    expect(dialog.get_by_role("button", name="Keep the job")).to_be_focused()
    assert dialog.locator("form").bounding_box()["width"] > 0.85 * dialog.bounding_box()["width"]
    dialog.get_by_role("button", name="Cancel the job").press("Enter")
    expect(home.get_by_text("Nothing is running or waiting.")).to_be_visible()
    expect(home.get_by_role("heading", name="Running and waiting")).to_be_focused()
