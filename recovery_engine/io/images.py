"""Photos in, as upright 8-bit sRGB, whatever they were saved as."""

import contextlib
import io
import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from recovery_engine.errors import InputError

MAX_FILE_BYTES = 100_000_000
MAX_PIXELS = 100_000_000

# Pillow reads more, but some of its other decoders start outside programs.
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM"]
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1")
_TOO_MANY_PIXELS = f"The image is over the limit of {MAX_PIXELS // 10**6} megapixels."

with contextlib.suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")

# Pillow warns from 89 megapixels, which is inside the limit that is enforced here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_bytes(source: Path | BinaryIO, most: int = MAX_FILE_BYTES) -> bytes:
    """The content of an input file. One over the size limit is refused unread."""
    try:
        with source.open("rb") if isinstance(source, Path) else contextlib.nullcontext(source) as file:
            if file.seek(0, io.SEEK_END) > most:
                raise InputError(f"The file is over the limit of {most // 10**6} MB.")
            file.seek(0)
            return file.read()
    except ConnectionError:
        raise  # a storage that is away says nothing about the file
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from error


def read_image(source: Path | BinaryIO) -> np.ndarray:
    """The upright photo, (height, width, 3) uint8."""
    return decode_image(read_bytes(source))


def decode_image(content: bytes) -> np.ndarray:
    if not content:
        raise InputError("The file is empty.")
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(_TOO_MANY_PIXELS)
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(_to_srgb(image))
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        if content[4:12] in _HEIC_BRANDS and "HEIF" not in FORMATS:
            raise InputError("HEIC photos need the 'heic' extra: install frweb[heic].") from error
        raise InputError(
            "The file is not an image in a supported format (JPEG, PNG, WebP, AVIF, TIFF, BMP, GIF or PNM)."
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise InputError("The image is truncated or damaged.") from error


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode == "F":
        raise InputError("Floating-point images are not supported. Save it with 8 or 16 bits a channel.")
    if image.mode.startswith("I"):
        levels = np.asarray(image)
        # Cameras often put 12 bits in a 16-bit file.
        white = 4095 if levels.max() <= 4095 else 65535
        image = Image.fromarray((levels * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    if image.mode not in ("L", "CMYK", "RGB"):
        image = image.convert("RGB")
    if profile:
        # Viewers ignore a profile that is broken or made for another colour space.
        with contextlib.suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")


def encode_preview(image: np.ndarray, longest_side: int = 2048) -> bytes:
    """A JPEG copy for display."""
    if (zoom := longest_side / max(image.shape[:2])) < 1:
        size = [max(round(side * zoom), 1) for side in image.shape[1::-1]]
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()
