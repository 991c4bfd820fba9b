"""The viewer, through `frweb view`."""

import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.looking import assert_accessible, canvas, facing, outline, slider
from tests.web.running import running


@pytest.fixture(scope="module")
def address(chromium_path, results):
    with running("view", str(results / "collins"), "--no-browser") as server:
        yield server.address


@pytest.fixture
def viewer(page, address):
    page.goto(address)
    expect(slider(page, "Yaw")).to_be_enabled()
    return page


def lit_side(pixels):
    """Positive if the right half of the face is the brighter."""
    brightness = np.where(outline(pixels), pixels.mean(axis=2), np.nan)
    left, right = np.array_split(brightness, 2, axis=1)
    return np.nanmean(right) - np.nanmean(left)


def test_the_buttons_turn_to_the_profiles_and_to_the_photo(viewer, results):
    viewer.get_by_role("button", name="Right profile").click()
    assert facing(canvas(viewer))[0] > 0.03
    viewer.get_by_role("button", name="Left profile").click()
    assert facing(canvas(viewer))[0] < -0.03

    viewer.get_by_role("button", name="As in photo").click()
    summary = json.loads((results / "collins" / "result.json").read_text())
    for angle in ("Yaw", "Pitch", "Roll"):
        assert float(slider(viewer, angle).input_value()) == pytest.approx(summary[angle.lower()], abs=0.51)


def test_mouse_keys_and_numbers_all_turn_and_zoom(viewer):
    frontal = canvas(viewer)
    viewer.locator("canvas").hover()
    viewer.mouse.wheel(0, 600)
    assert outline(canvas(viewer)).mean() < 0.8 * outline(frontal).mean()

    box = viewer.locator("canvas").bounding_box()
    viewer.mouse.down()
    viewer.mouse.move(box["x"] + box["width"] / 2 + 100, box["y"] + box["height"] / 2)
    viewer.mouse.up()
    yaw = int(slider(viewer, "Yaw").input_value())
    assert yaw > 20
    viewer.locator("canvas").press("ArrowLeft")
    expect(slider(viewer, "Yaw")).to_have_value(str(yaw - 5))

    viewer.get_by_role("button", name="Frontal").click()
    viewer.get_by_label("Pitch in degrees").fill("60")
    assert facing(canvas(viewer))[1] < facing(frontal)[1] - 0.02


def test_the_untinted_texture_has_the_colours_that_the_engine_renders(viewer, results):
    viewer.get_by_label("Tint what was not seen").uncheck()
    pictures = canvas(viewer), np.array(Image.open(results / "collins" / "frontal.png").convert("RGB"), float)
    shown, rendered = (np.percentile(each[outline(each)], [50, 90], axis=0) for each in pictures)
    assert shown == pytest.approx(rendered, abs=6)


def test_the_overlay_starts_on_and_tints_only_a_part(viewer):
    tinted = canvas(viewer)
    viewer.get_by_label("Tint what was not seen").uncheck()
    plain = canvas(viewer)
    change = np.abs(tinted - plain).max(axis=2)[outline(plain)]
    assert (change > 25).mean() > 0.005, "The sides of a frontal face were not seen"
    assert np.median(change) < 12, "Most of it was"


@pytest.mark.parametrize("surface", ["Textured", "Clay", "Wireframe"])
def test_the_light_falls_from_where_it_is_put(viewer, surface):
    viewer.get_by_label("Tint what was not seen").uncheck()
    viewer.get_by_label(surface).check()
    slider(viewer, "Side").fill("70")
    from_right = canvas(viewer)
    slider(viewer, "Side").fill("-70")
    assert lit_side(from_right) > 10 > -10 > lit_side(canvas(viewer))
    is_grey = np.ptp(from_right, axis=2).max() < 3
    assert is_grey == (surface != "Textured")


def test_the_inside_shows_no_texture(viewer):
    slider(viewer, "Yaw").fill("180")
    pixels = canvas(viewer)
    assert np.median(pixels[outline(pixels)], axis=0) == pytest.approx([48] * 3, abs=5)


def test_a_saved_view_is_labelled(viewer):
    slider(viewer, "Yaw").fill("80")
    with viewer.expect_download() as download:
        viewer.get_by_role("button", name="Save picture").click()
    picture = Image.open(download.value.path())
    pixels = np.array(picture.convert("RGB"), float)

    assert "reconstruction" in picture.text["Description"]
    assert "yaw 80" in picture.text["Description"]
    assert facing(pixels[:-120])[0] > 0.03
    assert pixels[-45:-15, 15:180].max() > 200, "The label should be in the corner"


def test_it_fits_a_phone(viewer):
    viewer.set_viewport_size({"width": 360, "height": 740})
    face = outline(canvas(viewer))
    assert face.mean() > 0.2
    assert not face[:, [0, -1]].any()
    assert_accessible(viewer)


def test_without_webgl_a_still_picture_is_shown(open_page, address):
    page = open_page("--disable-3d-apis")
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("WebGL")
    expect(page.get_by_alt_text("A frontal picture")).not_to_have_js_property("naturalWidth", 0)
