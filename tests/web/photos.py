"""Photos, good and bad, as the bytes of an upload."""

import io

import numpy as np
import skimage.data
from matplotlib import cbook
from PIL import Image


def encode(pixels, kind="JPEG", **options):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, kind, **options)
    return content.getvalue()


def one_face():
    return encode(skimage.data.astronaut(), quality=95)


def two_faces():
    """Grace Hopper on the left, whose face is the larger, and Eileen Collins on the right."""
    hopper = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    return encode(np.hstack([np.array(hopper)[:512], skimage.data.astronaut()]), quality=95)


def no_face():
    return encode(np.full((240, 320, 3), 128, np.uint8))


def over_the_pixel_limit():
    content = io.BytesIO()
    Image.new("1", (10_100, 10_000)).save(content, "PNG")
    return content.getvalue()
