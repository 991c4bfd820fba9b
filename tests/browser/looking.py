"""What a user would see on a page."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

# The build hook installs these along with the frontend's other tools.
NODE_MODULES = Path(__file__).parents[2] / "frontend" / "node_modules"


def assert_accessible(page):
    page.evaluate((NODE_MODULES / "axe-core" / "axe.min.js").read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run().then((results) => results.violations)")
    assert [(rule["id"], [node["html"] for node in rule["nodes"]]) for rule in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "It scrolls sideways"


def slider(page, name):
    return page.get_by_role("slider", name=name)


def canvas(page):
    """The viewer's pixels, (height, width, 3), once it has drawn. The edge, with its focus ring, is cut."""
    expect(slider(page, "Yaw")).to_be_enabled()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    picture = Image.open(io.BytesIO(page.locator("canvas").screenshot()))
    return np.array(picture.convert("RGB"), float)[4:-4, 4:-4]


def outline(pixels):
    """Where the picture is not its background."""
    return np.abs(pixels - pixels[0, 0]).max(axis=2) > 3


def centre(pixels):
    """The middle of the face, as (x, y) from the middle of the picture, in picture heights."""
    rows, columns = np.nonzero(outline(pixels))
    return np.array([columns.mean() - pixels.shape[1] / 2, rows.mean() - len(pixels) / 2]) / len(pixels)


def nose_reach(pixels):
    """How far the face reaches to the right of the picture's middle, less how far to the left."""
    columns = np.nonzero(outline(pixels).any(axis=0))[0]
    return (columns.max() + columns.min() - pixels.shape[1]) / len(pixels)
