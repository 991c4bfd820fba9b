"""PNG files that say what they are, in their metadata and at the edge of the frame."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import putchunk

from recovery_engine.io.mark import STATEMENT

_LABEL = "Reconstruction"
_LABEL_SHARE = 1 / 40
_SMALLEST_TYPE_PX = 9
_HEADER_BYTES = 33


def encode_png(picture: np.ndarray) -> bytes:
    """Of RGB. OpenCV's encoder is several times quicker than Pillow's, but writes no text."""
    encoded, buffer = cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1], io.BytesIO()
    buffer.write(encoded[:_HEADER_BYTES].data)
    for text in (f"Description\0{STATEMENT}", "Software\0frweb"):
        putchunk(buffer, b"tEXt", text.encode("latin-1"))
    buffer.write(encoded[_HEADER_BYTES:].data)
    return buffer.getvalue()


def encode_mask(mask: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(mask).save(buffer, "PNG")
    return buffer.getvalue()


def labelled(picture: np.ndarray, legend: dict[str, tuple[int, int, int]] | None = None) -> np.ndarray:
    """Draws the label in the picture's bottom-left corner, and the legend's keys after it."""
    size = max(round(min(picture.shape[:2]) * _LABEL_SHARE), _SMALLEST_TYPE_PX)
    pad = size // 3
    image = Image.fromarray(picture[-size - 2 * pad :])
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    left, top = 0.0, image.height - size - 2 * pad
    tags = [
        (_LABEL, (24, 24, 24), "white"),
        *((text, fill, "black") for text, fill in (legend or {}).items()),
    ]
    for text, fill, ink in tags:
        right = left + draw.textlength(text, font) + 2 * pad
        draw.rectangle((left, top, right, image.height), fill)
        draw.text((left + pad, (top + image.height) / 2), text, ink, font, anchor="lm")
        left = right
    picture[-image.height :] = image
    return picture
