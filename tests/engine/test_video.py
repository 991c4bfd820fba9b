import contextlib
import io
import socket
import struct

import numpy as np
import pytest
from PIL import Image

from recovery_engine.errors import InputError
from recovery_engine.io import recordings, video
from recovery_engine.io.correction import Correction, flagged_in_photo
from tests import clips
from tests.web import photos

TIMED = [f"numbered.{suffix}" for suffix in ("avi", "mpg", "dav", "ts", "asf", "flv")]
NUMBERED = [*TIMED, "numbered.h264", "numbered.h265", "variable.mp4", "variable.mkv"]


def sample(name):
    return io.BytesIO((clips.SAMPLES / name).read_bytes())


def opened(source):
    return video.Video(source, video.index_video(source))


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("name", NUMBERED)
def test_a_frame_has_its_index_however_it_is_reached(name):
    reader = opened(sample(name))
    order = [199, 0, 1, 1, 120, 119, 118, 119, 150, *np.random.default_rng(0).permutation(200)[:40]]
    assert len(reader) == 200
    assert [clips.number_on(reader.frame(number)) for number in order] == order
    with pytest.raises(InputError, match="frames 0 to 199"):
        reader.frame(200)


@pytest.mark.parametrize("name", NUMBERED)
def test_frames_are_counted_where_no_checksum_holds(name):
    """As after an upgrade whose decoder rounds otherwise."""
    index = video.index_video(source := sample(name))
    index["checksum"] += 1
    reader = video.Video(source, index)
    assert [clips.number_on(reader.frame(number)) for number in (170, 171, 30, 199)] == [170, 171, 30, 199]
    assert not reader.is_as_indexed()


@pytest.mark.parametrize(
    ("name", "repeats"), [("numbered.avi", 1), ("numbered.h264", 40), ("numbered.h265", 40)]
)
def test_a_late_frame_is_reached_without_decoding_all_before_it(monkeypatch, name, repeats):
    reader = opened(io.BytesIO(sample(name).getvalue() * repeats))
    decoded, decode = [], video._next
    monkeypatch.setattr(video, "_next", lambda capture: decoded.append(1) or decode(capture))
    assert clips.number_on(reader.frame(len(reader) - 5)) == 195
    assert len(decoded) < len(reader) / 4


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("variable.mp4", [0, 0.04, 4, 4.2, 23.8]),
        ("variable.mkv", [0, 0.04, 4, 4.2, 23.8]),
        *((name, [0, 0.04, 4, 4.04, 7.96]) for name in TIMED),
        ("numbered.h264", [None] * 5),
    ],
)
def test_times_are_the_files_own_or_absent(name, expected):
    reader = opened(sample(name))
    assert [reader.seconds(number) for number in (0, 1, 100, 101, 199)] == expected


def test_a_file_of_almost_4_gb_is_read_to_its_end(tmp_path):
    content, gap = sample("variable.mp4").getvalue(), video.MAX_VIDEO_BYTES - 100_000
    tables = content.index(b"moov") - 4
    with (tmp_path / "sparse.mp4").open("w+b") as file:
        file.write(content[:tables] + gap.to_bytes(4) + b"free")
        file.seek(tables + gap)
        file.write(content[tables:])
        assert not video.read_header(file).is_cut_short
        assert clips.number_on(opened(file).frame(180)) == 180
    (tmp_path / "sparse.mp4").unlink()


def test_damage_in_the_middle_does_not_end_the_video():
    content = bytearray(sample("variable.mp4").getvalue())
    start = content.index(b"mdat") + (content.index(b"moov") - content.index(b"mdat")) // 2
    content[start : start + 300] = bytes(300)
    reader = opened(io.BytesIO(content))
    assert clips.number_on(reader.frame(len(reader) - 1)) == 199
    assert reader.seconds(len(reader) - 1) == 23.8


@pytest.mark.parametrize(
    ("name", "field", "shift"), [("interlaced.mp4", "top", 0), ("interlaced.mkv", "bottom", 12)]
)
def test_flags_give_the_earlier_field_with_square_pixels(name, field, shift):
    correction = video.read_header(source := sample(name)).correction
    assert correction == Correction(field, 2)
    head = np.s_[12:132, 36 + shift : 156 + shift]
    assert difference(correction.apply(video.first_frame(source))[head], clips.heads()[0]) < 10
    assert difference(Correction(None, 2).apply(video.first_frame(source))[head], clips.heads()[0]) > 20


def test_a_phone_video_comes_out_upright():
    correction = video.read_header(source := sample("sideways.mov")).correction
    assert correction == Correction(turn=90)
    assert difference(correction.apply(video.first_frame(source)), clips.heads()[0][:, 10:110]) < 12


def test_a_file_that_lists_others_makes_the_decoder_open_nothing(tmp_path, monkeypatch):
    (tmp_path / "other.avi").write_bytes(sample("numbered.avi").getvalue())
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        for listing in ("ffconcat version 1.0\nfile other.avi\n", playlist):
            with pytest.raises(InputError, match="not a video"):
                video.first_frame(io.BytesIO(listing.encode()))
            with monkeypatch.context() as patch:  # the decoder's own guard holds without that one
                patch.setattr(recordings, "is_video", lambda source: True)
                with pytest.raises(InputError, match="damaged"):
                    video.first_frame(io.BytesIO(listing.encode()))
        disguised = playlist.encode() + sample("numbered.ts").getvalue()
        with contextlib.suppress(InputError):
            video.read_header(io.BytesIO(disguised))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_photos_header_gives_its_pixel_shape_unless_it_could_mean_either_way(portrait):
    sideways = Image.Exif()
    sideways[0x0112] = 6
    stated = {
        photos.encode(portrait): 1,
        photos.encode(portrait, dpi=(300, 299)): 1,
        photos.encode(portrait, dpi=(1, 300)): 1,
        photos.encode(portrait, dpi=(72, 144)): 2,
        photos.encode(portrait, "TIFF", dpi=(200, 100)): 0.5,
        photos.encode(portrait, dpi=(72, 144), exif=sideways): 0.5,
        photos.encode(portrait, dpi=(2, 1), comment="Lavc61"): 2,
        photos.with_unitless_density(352, 576, 24, 11): 24 / 11,
        photos.with_unitless_density(352, 576, 11, 24): 24 / 11,
    }
    assert [flagged_in_photo(each).pixel_aspect for each in stated] == pytest.approx(list(stated.values()))
    assert flagged_in_photo(photos.with_unitless_density(100, 100, 2, 1)) is None


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [((-1, 0, 0, 1), np.fliplr), ((1, 0, 0, -1), np.flipud), ((0, 1, 1, 0), lambda a: a.swapaxes(0, 1))],
)
def test_a_mirror_flag_is_followed(matrix, shown):
    content = bytearray(sample("variable.mp4").getvalue())
    start, (a, b, c, d) = content.index(b"tkhd") + 44, (each << 16 for each in matrix)
    content[start : start + 20] = struct.pack(">5i", a, b, 0, c, d)
    frame = video.first_frame(source := io.BytesIO(content))
    assert np.array_equal(video.read_header(source).correction.apply(frame), shown(frame))


def test_the_motion_gives_the_field_order_that_mediainfo_misreads():
    assert video.read_header(sample("bottom-first.mp4")).correction.field == "bottom"


def test_frames_keep_their_own_size_when_a_raw_stream_changes_it():
    small, wide = sample("numbered.h264").getvalue(), sample("wide.h264").getvalue()
    reader = opened(io.BytesIO(small + wide + small))
    assert len(reader) == 600
    for number in (399, 199, 200, 0, 350, 400, 599, 210):
        frame = reader.frame(number)
        assert (frame.shape[1], clips.number_on(frame)) == (128 if 200 <= number < 400 else 64, number % 200)
        assert reader.is_as_indexed()
    with pytest.raises(InputError, match="change size at about frame 200"):
        video.index_video(sample("resized.mkv"))


def test_motion_jpeg_is_a_video_with_exact_frames():
    frames = [video.first_frame(sample("numbered.avi")) for _ in range(120)]
    for number, frame in enumerate(frames):
        frame[:8] = np.repeat([255 * (number >> bit & 1) for bit in range(8)], 8)[None, :, None]
    source = io.BytesIO(b"".join(map(photos.encode, frames)))
    reader = opened(source)
    assert (recordings.is_video(source), recordings.is_video(io.BytesIO(photos.one_face()))) == (True, False)
    assert [clips.number_on(reader.frame(number)) for number in (119, 3, 100, 99)] == [119, 3, 100, 99]


def test_a_recorders_header_a_split_packet_and_joined_files_change_no_number_and_no_time():
    program, transport = (sample(name).getvalue() for name in ("numbered.dav", "numbered.ts"))
    for content, n_frames in (
        (b"IMKH" + bytes(36) + program, 200),
        (transport[100:], 200),
        (transport * 2, 400),
    ):
        frames = list(video.read_frames(io.BytesIO(content)))
        assert [clips.number_on(each.image) for each in frames] == [n % 200 for n in range(n_frames)]
        assert [each.seconds for each in frames] == pytest.approx(np.arange(n_frames) / 25)


def test_a_flat_photo_is_no_transport_stream():
    assert not recordings.is_video(io.BytesIO(photos.encode(np.full((64, 64, 3), ord("G"), np.uint8), "BMP")))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"DHAV" + bytes(999), "Dahua's own format"),
        (b"MZ" + bytes(999), "a recorder's player"),
        (b"\x01\x02\x03\x04" * 999, "starts with the bytes 01 02 03 04"),
        (b"IMKH" + bytes(36) + b"\0\0\1\xba" + bytes(999), "an MPEG program stream, but no frame"),
    ],
)
def test_a_recording_that_cannot_be_read_says_what_it_is_and_what_to_ask_for(content, kind):
    with pytest.raises(InputError, match=f"{kind}.*Ask whoever holds the recorder"):
        video.first_frame(io.BytesIO(content))
