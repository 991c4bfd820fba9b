from playwright.sync_api import expect

from tests.browser.doing import follow, press
from tests.browser.looking import assert_accessible

SEED = """
from datetime import date
from frweb.accounts.models import User
from frweb.cases.services import create_case
from tests.web.erasing import planting
from tests.web.galleries import make_gallery

admin = User.objects.get(username="admin")
photo = planting.enrolled(make_gallery(admin), "Ada Quill")
made = planting.full_case(admin, photo, "Harbour")
create_case(User.objects.create(username="retired", is_active=False), "Old", retain_until=date(2020, 1, 1))
print(made.case.get_absolute_url(), made.face.exhibit.get_absolute_url(), photo.person.get_absolute_url())
"""


def erase(page, typed):
    page.get_by_label("Reason").select_option("order")
    page.get_by_label("Type the").fill(typed)
    assert_accessible(page)
    press(page, "Erase for good")


def change_hold(page, button, verb):
    press(page, button)
    page.get_by_label("Reason").fill("An appeal")
    press(page, verb)
    expect(page.get_by_role("button", name=button)).to_have_count(0)


def test_a_case_falls_due_is_held_and_is_erased_person_by_person(install, server, home):
    case, exhibit, person = (server.address + path for path in install.python(SEED).split())
    home.goto(case + "settings/")
    home.get_by_label("Keep until").fill("2021-03-04")
    press(home, "Set the date")
    expect(home.get_by_text("This case is past its retention date")).to_be_visible()
    home.goto(server.address)
    assert_accessible(home)
    follow(home, "2 cases in the whole unit")
    assert_accessible(home)
    home.get_by_role("button", name="Erase case").click()
    erase(home, home.locator("strong[data-shows-code]").inner_text())
    expect(home.get_by_role("region", name="Erased cases")).to_contain_text("Erased case")

    home.goto(case + "settings/")
    change_hold(home, "Place a legal hold", "Place the hold")
    assert_accessible(home)
    follow(home, "Erase the case")
    expect(home.get_by_role("button", name="Erase for good")).to_be_disabled()
    assert_accessible(home)
    home.goto(case + "settings/")
    change_hold(home, "Lift the legal hold", "Lift")

    home.goto(person)
    follow(home, "Erase everywhere")
    erase(home, "1")
    expect(home.get_by_role("region", name="Person 1 is erased")).to_contain_text("an examination cites it")
    assert_accessible(home)

    home.goto(exhibit)
    follow(home, "Erase the person of face 1")
    expect(home.get_by_text("1 file that shows them")).to_be_visible()
    home.get_by_label("Also erase the files").check()
    expect(home.get_by_text("1 file that shows them")).to_have_count(0)
    erase(home, "Harbour/1")
    follow(home, "Go to the case")
    expect(home.get_by_text("Harbour.mp4")).to_have_count(0)

    follow(home, "Settings")
    assert_accessible(home)
    follow(home, "Erase the case")
    erase(home, "Harbour/2")
    expect(home.get_by_role("alert")).to_contain_text("Nothing was erased")
    erase(home, "Harbour/1")
    follow(home, "Go to your cases")
    expect(home.get_by_role("heading", name="You have no cases yet")).to_be_visible()
    follow(home, "Retention")
    assert_accessible(home)
