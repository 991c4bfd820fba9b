import io
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageDraw

from recovery_engine import recover
from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_FILE_BYTES, decode_image, decode_picture, read_image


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
    [
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("JPEG", "CMYK"),
        ("WEBP", "RGB"),
        ("AVIF", "RGB"),
        ("BMP", "RGB"),
        ("JPEG2000", "RGB"),
    ],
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


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "BMP", "JPEG2000"])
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


def deep(picture, bits):
    return (picture * ((2**bits - 1) / 255)).round().astype(np.uint16)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_values_that_fill_part_of_sixteen_bits_are_scaled_and_that_is_said(small, bits, suffix):
    for truth in (small, small[..., [1]]):
        picture = decode_picture(cv2.imencode(suffix, deep(truth[..., ::-1], bits))[1].tobytes())
        assert np.abs(picture.pixels.astype(int) - truth).max() <= 1
        assert [f"fill {bits} of" in note for note in picture.notes] == [True] * (bits < 16)


def test_deep_colour_is_turned_upright(small):
    tifffile.imwrite(file := io.BytesIO(), deep(np.rot90(small), 12), extratags=[(274, "H", 1, 6)])
    assert np.abs(decode_image(file.getvalue()).astype(int) - small).max() <= 1


def test_the_main_page_of_a_tiff_is_neither_its_thumbnail_nor_its_cover(small):
    photo, other = Image.fromarray(small), Image.fromarray(small[::-1])
    cover = Image.new("L", (200, 300), 255)
    ImageDraw.Draw(cover).text((5, 5), "Custody record")
    for first, page in ((photo.reduce(4), 2), (cover, 2), (other, 1)):
        content = saved(first, "TIFF", save_all=True, append_images=[photo.copy()])
        picture = decode_picture(content)
        assert (picture.page, picture.notes) == (
            page,
            (f"The file holds 2 pictures, and only number {page} was read.",),
        )
        assert np.array_equal(decode_image(content, 2), small)
        assert decode_image(content).shape[:2] == first.size[::-1], "What was stored earlier is of page 1"
    with pytest.raises(InputError, match="no page 3"):
        decode_image(content, 3)


@pytest.mark.parametrize(("orientation", "upright"), [(1, lambda a: a), (6, lambda a: np.rot90(a, -1))])
def test_a_jpeg_that_is_cut_short_gives_its_rows_and_hides_the_rest(portrait, orientation, upright):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(Image.fromarray(portrait), "JPEG", exif=exif)
    whole, picture = decode_image(content), decode_picture(content[: len(content) * 3 // 4])
    assert np.array_equal(picture.pixels[~picture.missing], whole[~picture.missing])
    # Its detail is spread evenly, so a quarter of the bytes is about a quarter of the rows.
    assert picture.missing[upright(np.indices((512, 512))[0] > 430)].all()
    assert picture.missing.mean() == pytest.approx(0.25, abs=0.08)
    assert "cut short" in picture.notes[0]
    with pytest.raises(InputError, match="truncated"):
        decode_image(content[:700])


def test_missing_rows_over_the_face_are_filled_in_and_not_taken_for_skin(head_shot):
    content = saved(Image.fromarray(head_shot), "JPEG")
    result = recover(io.BytesIO(content[: len(content) * 11 // 20]))
    summary, hidden = result.summary(), result.photos[0].annotation.mask
    assert (hidden[-1].all(), summary["hidden_fraction"] > 0.1) == (True, True)
    assert any("cut short" in note for note in summary["notes"])


def test_motion_jpeg_is_no_photo_but_a_phones_extra_pictures_are(small):
    frame = saved(Image.fromarray(small), "JPEG")
    with pytest.raises(InputError, match="Motion JPEG"):
        decode_picture(frame * 3)
    with_depth_map = saved(Image.fromarray(small), "JPEG", xmp=b"<Container/>") + frame
    assert decode_picture(with_depth_map).pixels.shape == small.shape
