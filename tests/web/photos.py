"""Photos, good and bad, as the bytes of an upload."""

import io
import zlib

import numpy as np
import skimage.data
from matplotlib import cbook
from PIL import Image

from recovery_engine.io.mark import MARK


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


def with_unitless_density(width, height, across, down):
    """A PNG as FFmpeg saves a frame whose pixels are not square."""
    content = encode(np.zeros((height, width), np.uint8), "PNG")
    chunk = b"pHYs" + across.to_bytes(4) + down.to_bytes(4) + b"\0"
    return content[:33] + (9).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + content[33:]


def over_the_pixel_limit():
    content = io.BytesIO()
    Image.new("1", (10_100, 10_000)).save(content, "PNG")
    return content.getvalue()


def as_scan(glb):
    """A recovered face that stands in for a scan. With its mark it would be refused."""
    return glb.replace(MARK.encode(), b"x" * len(MARK))
