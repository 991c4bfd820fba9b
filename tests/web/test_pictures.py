"""Photos as people really save them, and the corrections that they need."""

import importlib.util
import io

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from frweb.core.errors import RefusedError
from frweb.evidence.faces import add_drawn_face
from frweb.evidence.models import Exhibit
from recovery_engine.io import mark
from recovery_engine.io.images import decode_picture
from tests.web import photos
from tests.web.evidence import add, logged, pixels, post, read, refusal
from tests.web.team.working import add_photo

FACE = (95, 100)  # in `head`
STORED = {
    1: lambda image: image,
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.swapaxes(0, 1),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).swapaxes(0, 1),
    8: lambda image: np.rot90(image, -1),
}


@pytest.fixture
def head(portrait):
    return portrait[20:240, 130:380]


def saved(image, kind, mode, **options):
    content = io.BytesIO()
    Image.fromarray(image).convert(mode, palette=Image.Palette.ADAPTIVE).save(
        content, kind, quality=95, **options
    )
    return content.getvalue()


def with_swapped_profile(image):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    return saved(image[..., ::-1], "JPEG", "RGB", icc_profile=swapped)


def assert_shows(client, exhibit, expected):
    (face,) = exhibit["faces"]
    assert (exhibit["height"], exhibit["width"]) == expected.shape[:2]
    assert (face["x"], face["y"], face["roll"]) == pytest.approx((*FACE, 0), abs=8)
    assert face["quality"]["eye_distance_px"] == pytest.approx(43, abs=2)
    assert np.abs(pixels(client.get(f"/api/exhibits/{exhibit['id']}/preview/")) - expected).mean() < 5


@pytest.mark.parametrize("orientation", STORED)
def test_every_exif_orientation_is_made_upright_once(owner, examine, head, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert_shows(owner, examine(photos.encode(STORED[orientation](head), exif=exif, quality=95)), head)


@pytest.mark.parametrize(
    "encoding", ["PNG RGBA", "PNG P", "JPEG CMYK", "WEBP RGB", "AVIF RGB", "TIFF RGB", "BMP RGB"]
)
def test_other_encodings_give_the_same_face(owner, examine, head, encoding):
    assert_shows(owner, examine(saved(head, *encoding.split())), head)


def test_a_profile_is_applied_and_sixteen_bits_are_scaled(owner, examine, head):
    assert_shows(owner, examine(with_swapped_profile(head)), head)
    grey = head[..., 1]
    assert_shows(owner, examine(photos.encode(grey * np.uint16(257), "PNG")), grey[..., None])


def test_heic_is_read_or_names_its_extra(owner, upload, examine, head):
    if importlib.util.find_spec("pillow_heif"):
        assert_shows(owner, examine(saved(head, "HEIF", "RGB"), "a.heic"), head)
    else:
        assert "frweb[heic]" in refusal(upload(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99), "a.heic"))


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_sideways_face_is_found_and_can_be_turned_by_hand(owner, examine, work, head, turn):
    content = photos.encode(np.rot90(head, turn // 90), "PNG")
    sideways = examine(content)
    assert sideways["faces"][0]["roll"] % 360 == pytest.approx(turn, abs=15)
    turned = post(owner, f"exhibits/{sideways['id']}/correct", turn=turn).json()
    work()
    assert_shows(owner, read(owner, turned), head)
    assert (turned["replaces"], turned["duplicates"]) == (sideways["id"], [])
    assert owner.get(f"/api/exhibits/{turned['id']}/original/").getvalue() == content
    assert logged("exhibit.corrected") == [f"Corrected photo.jpg: Turned {turn}° clockwise"]
    earlier = read(owner, sideways)
    assert (earlier["faces"], bool(earlier["withdrawn_at"])) == (sideways["faces"], True)


def test_a_still_is_corrected_from_its_flags_or_by_hand_and_always_from_the_original(
    owner, examine, work, head
):
    squashed = cv2.resize(head, (125, 220), interpolation=cv2.INTER_AREA)
    assert_shows(owner, examine(photos.encode(squashed, "PNG", dpi=(100, 200))), head)

    squashed[::2] = np.roll(squashed, 9, axis=1)[::2]
    exhibit = examine(photos.encode(squashed, "PNG"))
    for steps in ({"turn": 90, "field": "top"}, {"field": "bottom", "pixel_aspect": 2}):
        exhibit = post(owner, f"exhibits/{exhibit['id']}/correct", **steps).json()
    work()
    assert_shows(owner, read(owner, exhibit), head)
    address = f"exhibits/{exhibit['id']}/correct"
    assert "already has" in refusal(post(owner, address, field="bottom", pixel_aspect=2))
    for bad in (
        {"turn": 45},
        {"pixel_aspect": 0},
        {"pixel_aspect": "nan"},
        {"field": "left"},
        {"rotate": 90},
    ):
        assert next(iter(bad)) in refusal(post(owner, address, **bad))


def test_a_pixel_shape_that_could_mean_either_way_is_not_guessed(upload):
    exhibit = upload(photos.with_unitless_density(100, 100, 2, 1)).json()
    assert (exhibit["width"], exhibit["height"]) == (100, 100)
    assert "not clearly which way" in exhibit["caution"]


def test_a_corrected_reconstruction_still_says_what_it_is(owner, upload, head):
    exhibit = upload(photos.encode(head, comment=mark.STATEMENT)).json()
    turned = post(owner, f"exhibits/{exhibit['id']}/correct", turn=90).json()
    assert mark.is_marked(owner.get(f"/api/exhibits/{turned['id']}/corrected/").getvalue())


def test_a_face_that_fills_the_frame_and_a_small_one_in_a_large_frame_are_found(examine, portrait, head):
    (filling,) = examine(photos.encode(portrait[75:175, 178:272], "PNG"))["faces"]
    assert filling["size"] > 75
    wide = np.full((1500, 2000, 3), 110, np.uint8)
    wide[1200:1310, 200:325] = cv2.resize(head, (125, 110), interpolation=cv2.INTER_AREA)
    (small,) = examine(photos.encode(wide))["faces"]
    assert (small["x"], small["y"]) == pytest.approx((247, 1250), abs=8)


def test_a_group_photo_offers_each_face_and_picks_none(owner, case, examine):
    assert sorted(face["x"] > 512 for face in examine(photos.two_faces())["faces"]) == [False, True]
    assert owner.get(f"/api/cases/{case.id}/recoveries/").json()["count"] == 0
    assert owner.get(case.get_absolute_url()).text.count('data-action="recover"') == 2


def test_a_box_drawn_by_hand_is_a_face_that_a_later_search_keeps(owner, case, upload, examine, work, head):
    wall = Exhibit.objects.get(pk=examine(photos.no_face())["id"])
    assert "Mark a face by hand" in owner.get(case.get_absolute_url()).text
    for box, cause in (((320, 9, 40), "centre"), ((np.nan, 9, 40), "centre"), ((9, 9, 2), "wide")):
        with pytest.raises(RefusedError, match=cause):
            add_drawn_face(owner.user, wall, *box)
    add_drawn_face(owner.user, wall, 100, 100, 80)
    exhibit = upload(photos.encode(head, "PNG")).json()
    drawn = add_drawn_face(owner.user, Exhibit.objects.get(pk=exhibit["id"]), *FACE, 95)
    work()
    assert_shows(owner, exhibit := read(owner, exhibit), head)
    assert (exhibit["faces"][0]["id"], exhibit["faces"][0]["drawn_by"]) == (str(drawn.id), "owner")
    assert wall.faces.get().findings[-1].words.startswith("Landmarks unsure")


def test_a_tiffs_main_page_is_used_and_another_page_or_a_mirror_can_be_chosen(owner, case, portrait):
    photo = Image.fromarray(portrait)
    photo.reduce(8).save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=[photo.copy()])
    exhibit = add(owner, case, tiff.getvalue(), "scan.tif")
    assert (exhibit["width"], exhibit["correction"]["page"], "2 pictures" in exhibit["caution"]) == (
        512,
        2,
        True,
    )
    mirrored = post(owner, f"exhibits/{exhibit['id']}/correct", page=2, mirror=True).json()
    assert np.array_equal(pixels(owner.get(f"/api/exhibits/{mirrored['id']}/corrected/")), portrait[:, ::-1])
    assert post(owner, f"exhibits/{mirrored['id']}/correct", page=1).json()["width"] == 64


def test_what_a_cut_file_lacks_stays_missing_in_its_corrected_copy(owner, case):
    exhibit = add(owner, case, photos.one_face()[:-30_000], "cut.jpg")
    turned = post(owner, f"exhibits/{exhibit['id']}/correct", turn=90).json()
    missing = decode_picture(owner.get(f"/api/exhibits/{turned['id']}/corrected/").getvalue()).missing
    assert ("cut short" in turned["caution"], missing[:, 0].all(), missing[:, -1].any()) == (
        True,
        True,
        False,
    )


def test_one_face_cannot_be_marked_twice(owner, case):
    (face,) = add_photo(case)
    with pytest.raises(RefusedError, match="face 1, which is marked already"):
        add_drawn_face(owner.user, face.exhibit, face.x + 5, face.y, 1.3 * face.size)
    assert add_drawn_face(owner.user, face.exhibit, face.x + 0.6 * face.size, face.y, face.size).number == 2
