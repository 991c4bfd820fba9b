"""What a user would do in the annotator."""

import numpy as np
from playwright.sync_api import expect


def expect_saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def nudge(page, number, key="ArrowRight", times=1):
    """Move the point of this number, from 1, by whole pixels."""
    page.get_by_label("Chosen point", exact=True).select_option(str(number - 1))
    for _ in range(times):
        page.get_by_role("application").press(key)


class Photo:
    """The photo in its present view, which is found from the position that the page shows for the cursor."""

    def __init__(self, page):
        expect(page.locator("#loading")).to_be_hidden()
        self.page, box = page, page.get_by_role("application").bounding_box()
        places = np.round(np.array([[50, 150], [450, 150], [50, 450]]) + np.array([box["x"], box["y"]]))
        self.to_screen = np.linalg.solve([[*self.under(place), 1] for place in places], places)

    def under(self, place):
        self.page.mouse.move(*place.tolist())
        return [float(part) for part in self.page.locator("#position").inner_text().split(",")]

    def drag(self, first, *others):
        """Press on the first image point, and let go on the last."""
        self.page.mouse.move(*([*first, 1] @ self.to_screen).tolist())
        self.page.mouse.down()
        for point in others:
            self.page.mouse.move(*([*point, 1] @ self.to_screen).tolist(), steps=3)
        self.page.mouse.up()
