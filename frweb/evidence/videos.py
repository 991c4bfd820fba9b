"""Looking at a video's frames, and taking them as exhibits."""

import contextlib
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import BinaryIO, cast

import numpy as np
from django.core.cache import cache
from django.db import transaction
from django.db.models import F

from frweb.accounts.models import User
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.core.locks import lock
from frweb.evidence import faces, pictures, services
from frweb.evidence.journal import log
from frweb.evidence.models import Exhibit, ExhibitKind, Face
from frweb.evidence.video_files import VideoFile
from frweb.files import services as files
from recovery_engine.api.faces import Window
from recovery_engine.api.formats import Correction
from recovery_engine.api.video import INDEX, STARTING_SCORE, Frame, Read, Video, faces_in_frame

MAX_FRAMES_AT_ONCE = 16
_READERS_KEPT = 4
_TRUSTED_SECONDS = 600
_idle: dict[uuid.UUID, tuple[Video, VideoFile]] = {}
_idle_lock = threading.Lock()


@contextlib.contextmanager
def reading(video: Exhibit) -> Iterator[Video]:
    """A decoder of one's own. It is kept afterwards, so that stepping to the next frame needs no seek."""
    if video.index is None:
        raise RefusedError(f"{video} has not been indexed yet. Wait until its job is done.")
    with _idle_lock:
        reader, file = _idle.pop(video.id, (None, None))
    if reader is None or file is None:
        index = np.frombuffer(files.read_verified(video.index).getvalue(), INDEX)
        file = VideoFile(video.original)
        reader = Video(cast(BinaryIO, file), index)
    file.resume()
    try:
        with file.watched():
            yield reader
    finally:
        file.suspend()
        with _idle_lock:
            if file.failure or _idle.setdefault(video.id, (reader, file))[0] is not reader:
                reader.close()
            if len(_idle) > _READERS_KEPT:
                _idle.pop(next(iter(_idle)))[0].close()


@contextlib.contextmanager
def reading_frames(video: Exhibit, correction: Correction) -> Iterator[Read]:
    with reading(video) as reader:

        def read(numbers: Iterable[int]) -> Iterator[Frame]:
            for frame in reader.frames(numbers, correction):
                _check_unchanged(video, reader)
                yield frame

        yield read


def look_at(video: Exhibit, number: int) -> tuple[np.ndarray, float | None]:
    """The corrected frame, and its time."""
    image, seconds = _decode(video, number)
    return video.applied_correction.apply(image), seconds


def faces_in(video: Exhibit, number: int) -> Sequence[Window]:
    return [face for face in faces_in_frame(look_at(video, number)[0]) if face.score >= STARTING_SCORE]


def take_frames(user: User, video: Exhibit, numbers: Sequence[int]) -> list[Exhibit]:
    """Make each frame an exhibit, unless it is one already."""
    require_examiner(user, video.case)
    _decode(video, max(numbers))  # so that a frame beyond the end takes none
    return [take_frame(user, video, number)[0] for number in sorted(set(numbers))]


def _decode(video: Exhibit, number: int) -> tuple[np.ndarray, float | None]:
    with reading(video) as reader:
        image = reader.frame(number)
        _check_unchanged(video, reader)
        return image, reader.seconds(number)


def _check_unchanged(video: Exhibit, reader: Video) -> None:
    """Other pixels than at indexing mean a changed file, or only another version of the decoder."""
    if not (reader.is_as_indexed() or cache.get(key := f"verified:{video.original_id}")):
        files.verify(video.original)
        cache.set(key, True, _TRUSTED_SECONDS)


def take_frame(user: User, video: Exhibit, number: int) -> tuple[Exhibit, np.ndarray]:
    correction, (image, seconds) = video.applied_correction, _decode(video, number)
    taken = video.frames.filter(frame_index=number, withdrawn_at=None, integration__isnull=True)
    alike = taken.filter(correction=video.correction)
    if frame := alike.first():
        return frame, correction.apply(image)
    name = f"{PurePath(video.name).stem[:200]} frame {number}.png"
    frame = Exhibit(case=video.case, kind=ExhibitKind.PHOTO, name=name, uploaded_by=user)
    frame.video, frame.frame_index, frame.frame_time = video, number, seconds
    frame.corrected_by, frame.is_reconstruction = video.corrected_by, video.is_reconstruction
    origin = f"Frame {number}{f' at {frame.clock}' if frame.clock else ''} of the video with SHA-256 "
    origin += video.original.sha256
    frame.original = files.write(pictures.encode_png(image, origin))
    image = pictures.prepare(frame, image, correction, origin)
    with transaction.atomic():
        services.lock_for_change(user, video)
        if meanwhile := alike.first():
            return meanwhile, image
        # One that has the video's earlier steps gives way. One that was corrected on its own stays.
        if earlier := taken.exclude(replaces__original=F("original")).first():
            services.retire(user, earlier, services.REPLACED)
        frame.replaces = earlier
        vars(frame).update(services.intake_of(video))
        services.save_new(frame)
        details = {"video_sha256": video.original.sha256, "frame": number, "seconds": seconds}
        log(user, "frame.taken", frame, f"Took frame {number} of {video}", **details, **frame.correction)
    return frame, image


@transaction.atomic
def face_in(frame: Exhibit, image: np.ndarray, box: Window, score: float) -> Face:
    lock(frame)
    if (face := faces.face_at(frame.faces.all(), box)) is None:
        face = faces.cut_face(frame, image, box, score)
        faces.save_face(face)
    return face
