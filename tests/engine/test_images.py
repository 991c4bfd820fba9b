import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_FILE_BYTES, decode_image, read_image


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.fixture
def small(portrait):
    return portrait[60:160, 170:290]


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (1, lambda a: a),
        (2, np.fliplr),
        (3, lambda a: np.rot90(a, 2)),
        (4, np.flipud),
        (5, lambda a: a.swapaxes(0, 1)),
        (6, np.rot90),
        (7, lambda a: np.rot90(a, 2).swapaxes(0, 1)),
        (8, lambda a: np.rot90(a, -1)),
    ],
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_every_exif_orientation_comes_out_upright(small, orientation, stored, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    upright = decode_image(saved(Image.fromarray(stored(small)), kind, exif=exif))
    assert np.abs(upright.astype(int) - small).mean() < 6


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", "RGBA"), ("PNG", "P"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("AVIF", "RGB"), ("BMP", "RGB")],
)
def test_other_encodings_give_the_same_picture(small, kind, mode):
    image = Image.fromarray(small).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert np.abs(decode_image(saved(image, kind, quality=95)).astype(int) - small).mean() < 4


@pytest.mark.parametrize(("kind", "white"), [("PNG", 65535), ("TIFF", 65535), ("TIFF", 4095)])
def test_sixteen_bits_are_scaled_not_clipped(small, kind, white):
    grey = small[..., 1]
    assert np.array_equal(
        decode_image(saved(Image.fromarray((grey * (white / 255)).round().astype(np.uint16)), kind))[..., 0],
        grey,
    )


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(small):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    stored = Image.fromarray(small[..., ::-1])
    assert np.abs(decode_image(saved(stored, "PNG", icc_profile=swapped)).astype(int) - small).max() <= 2
    assert np.array_equal(decode_image(saved(Image.fromarray(small), "PNG", icc_profile=b"junk")), small)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP"])
def test_a_truncated_file_is_named_so(small, kind):
    content = saved(Image.fromarray(small), kind)
    with pytest.raises(InputError, match="truncated"):
        decode_image(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not an image"),
        (b"%!PS-Adobe-3.0", "not an image"),
    ],
)
def test_what_is_no_photo_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    content = bytearray(saved(Image.new("RGB", (1, 1)), "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match="100 megapixels"):
        decode_image(bytes(content))


def test_too_many_bytes_and_a_missing_file_are_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="100 MB"):
        read_image(tmp_path / "huge.jpg")
    with pytest.raises(InputError, match="cannot be read"):
        read_image(tmp_path / "absent.jpg")
