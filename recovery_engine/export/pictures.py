"""PNG files that say what they are, in their metadata and at the edge of the frame."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from recovery_engine.io.mark import STATEMENT

_LABEL = "Reconstruction"
_LABEL_SHARE = 1 / 40
_SMALLEST_TYPE_PX = 9


def encode_png(picture: np.ndarray) -> bytes:
    metadata = PngInfo()
    metadata.add_text("Description", STATEMENT)
    metadata.add_text("Software", "frweb")
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG", pnginfo=metadata, compress_level=3)
    return buffer.getvalue()


def encode_mask(mask: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(mask).save(buffer, "PNG")
    return buffer.getvalue()


def labelled(picture: np.ndarray, legend: dict[str, tuple[int, int, int]] | None = None) -> np.ndarray:
    """The picture with its label in the bottom-left corner, and the legend's keys after it."""
    image = Image.fromarray(picture)
    size = max(round(min(image.size) * _LABEL_SHARE), _SMALLEST_TYPE_PX)
    draw, font, pad = ImageDraw.Draw(image), ImageFont.load_default(size), size // 3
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
    return np.asarray(image)
