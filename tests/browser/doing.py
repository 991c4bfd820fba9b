"""What a user would do on a page."""

from tests.web.running import PASSWORD


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()  # fill() and select_option() do not wait for the page to be drawn


def log_in(page):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")


def create_case(page, title="Harbour"):
    press(page, "New case")
    page.get_by_label("Title").fill(title)
    press(page, "Create case")
    page.wait_for_url("**/cases/*/")


def add_photos(page, contents, status="questioned"):
    files = [{"name": name, "mimeType": "image/jpeg", "buffer": each} for name, each in contents.items()]
    page.get_by_label(f"Drop {status} files").set_input_files(files)
