"""What a user would do on a page."""

from tests.web.running import PASSWORD


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def log_in(page):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")


def create_case(page):
    press(page, "New case")
    page.get_by_label("Title").fill("Harbour")
    press(page, "Create case")
    page.wait_for_url("**/cases/*/")


def add_photos(page, contents, status="questioned"):
    files = [{"name": name, "mimeType": "image/jpeg", "buffer": each} for name, each in contents.items()]
    page.get_by_label(f"Drop {status} files").set_input_files(files)
