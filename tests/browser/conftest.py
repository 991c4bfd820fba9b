import contextlib
import functools
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.doing import log_in
from tests.web import photos
from tests.web.running import FRWEB, PATIENCE_SECONDS

# The shell is the same engine without the browser around it, and takes far less processor time.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="session")
def chromium_path():
    path = os.environ.get("FRWEB_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on the PATH, and FRWEB_CHROMIUM does not name it")
    return path


# Not for the session: Django refuses database calls while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser_with(chromium_path):
    """One Chromium for each set of flags."""
    with sync_playwright() as playwright, contextlib.ExitStack() as browsers:
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)

        @functools.cache
        def launch(*flags):
            return browsers.enter_context(
                playwright.chromium.launch(executable_path=chromium_path, args=flags)
            )

        yield launch


@pytest.fixture
def open_page(browser_with):
    """Opens a page with cookies of its own. A script error, a breach of the CSP or an outside call fails."""
    contexts, faults = [], []

    def check_message(message):
        if "Content Security Policy" in message.text or "THREE." in message.text:
            faults.append(message.text)

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            faults.append(request.url)

    def open_page(*flags, **device):
        contexts.append(
            browser_with(*flags).new_context(**{"viewport": {"width": 1366, "height": 768}} | device)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", faults.append)
        page.on("console", check_message)
        page.on("request", check_request)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture(scope="module")
def install(request, installs, chromium_path):
    """A file's tests share it. It has the administrator, and the file's USERS."""
    install = installs()
    if users := getattr(request.module, "USERS", ()):
        install.add_users(*users)
    return install


@pytest.fixture(scope="module")
def server(install):
    with install.serving() as server:
        yield server


@pytest.fixture
def home(server, page):
    page.goto(server.address)
    log_in(page)
    page.wait_for_url(server.address + "/")
    return page


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """A folder that `frweb recover` wrote, with the results `collins` and `pair`."""
    folder = tmp_path_factory.mktemp("results")
    (folder / "collins.jpg").write_bytes(photos.one_face())
    (folder / "pair.jpg").write_bytes(photos.two_faces())
    subprocess.run([*FRWEB, "recover", "collins.jpg", "pair.jpg", "--out", "out"], cwd=folder, check=True)
    return folder / "out"
