"""What a user would do on a page."""

from playwright.sync_api import expect

from tests.web.reporting import reading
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


def enrol_volunteers(page, london, people, folder):
    for person in people:
        (own := folder / f"Volunteer {person}").mkdir(parents=True)
        (own / "front.jpg").write_bytes((london / person / "neutral_front.jpg").read_bytes())
    follow(page, "Galleries")
    press(page, "New gallery")
    page.get_by_label("Name", exact=True).fill("London")
    page.get_by_label("Purpose").fill("Training")
    press(page, "Create")
    page.get_by_role("link", name="Enrol photos").first.click()
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    page.get_by_label("Source").fill("Studio portraits")
    press(page, "Enrol")
    expect(page.get_by_role("heading", name="Enrolment finished")).to_be_visible()


def report_pages(page):
    follow(page, "Reports")
    press(page, "Make a report")
    page.get_by_label("Unit").fill("Training unit")
    page.get_by_label("Question asked").fill("Who is at the door?")
    press(page, "Make the report")
    with page.expect_download() as download:
        follow(page, "Report (PDF)")
    return reading.pages(download.value.path().read_bytes())
