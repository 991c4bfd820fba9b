"""Looking at a video's frames, taking them as exhibits, and following a face through them."""

import contextlib
import threading
import uuid
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import BinaryIO, cast

import numpy as np
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, Max

from frweb.accounts.models import User
from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.core.locks import lock
from frweb.evidence import faces, persons, pictures, services
from frweb.evidence.journal import log
from frweb.evidence.models import FOLLOW_FACE, Exhibit, ExhibitKind, Face, Person, Status, Track
from frweb.evidence.video_files import VideoFile
from frweb.files import services as files
from frweb.jobs import services as jobs
from recovery_engine.api.errors import NoFaceError
from recovery_engine.api.faces import Window, find_faces
from recovery_engine.api.video import INDEX, Video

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


def look_at(video: Exhibit, number: int) -> tuple[np.ndarray, float | None]:
    """The corrected frame, and its time."""
    image, seconds = _decode(video, number)
    return video.applied_correction.apply(image), seconds


def faces_in(video: Exhibit, number: int) -> Sequence[Window]:
    # Here, so that the web process loads the networks only once somebody looks at a video.
    try:
        return find_faces(look_at(video, number)[0])
    except NoFaceError:
        return []


def take_frames(user: User, video: Exhibit, numbers: Sequence[int]) -> list[Exhibit]:
    """Make each frame an exhibit, unless it is one already."""
    require_examiner(user, video.case)
    _decode(video, max(numbers))  # so that a frame beyond the end takes none
    return [_take(user, video, number)[0] for number in sorted(set(numbers))]


@transaction.atomic
def start_track(user: User, video: Exhibit, frame: int, x: float, y: float) -> Track:
    services.lock_for_change(user, video)
    if frame >= (video.frame_count or 0):
        raise RefusedError(f"{video} has no frame {frame}, or has not been indexed yet.")
    number = video.tracks.aggregate(last=Max("number", default=0))["last"] + 1
    track = Track(video=video, number=number, frame=frame, x=x, y=y)
    track.job = jobs.enqueue(FOLLOW_FACE, user.id, is_bulk=True, track=str(track.id))
    track.save()
    log(user, "video.tracked", video, f"Followed a face in {video} from frame {frame}", x=x, y=y)
    return track


@transaction.atomic
def cancel_track(user: User, track: Track) -> None:
    require_examiner(user, track.video.case)
    jobs.cancel_for(user, track)
    log(user, "track.cancelled", track.video, f"Cancelled {track} of {track.video}")


@transaction.atomic
def retry_track(user: User, track: Track) -> None:
    services.lock_for_change(user, track.video)
    jobs.retry(track)
    log(user, "track.retried", track.video, f"Tried {track} of {track.video} again")


def take_person(
    user: User,
    track: Track,
    frames: Sequence[int],
    excluded: Sequence[int] = (),
    label: str = "",
    overrule: bool = False,
) -> tuple[Person, list[Face]]:
    """Take these frames of a track, and record the analyst's word that its face is one person in them."""
    video = track.video
    require_examiner(user, video.case)
    if video.status == Status.UNSTATED:
        raise RefusedError(f"Say first whether {video} is questioned or known.")
    if both := set(frames) & set(excluded):
        raise RefusedError(f"Frame {min(both)} cannot be both taken and left out.")
    sightings = {number: sighting_in(track, number) for number in sorted(set(frames))}
    chosen = {number: _face_in(*_take(user, video, number), *each) for number, each in sightings.items()}
    with transaction.atomic():
        person = persons.confirm_person(user, video.case, list(chosen.values()), label, overrule)
        _exclude(user, track, person, frames, excluded)
    return person, [chosen[number] for number in dict.fromkeys(frames)]


def _exclude(user: User, track: Track, person: Person, taken: Sequence[int], frames: Sequence[int]) -> None:
    track.refresh_from_db(fields=["excluded"])
    track.excluded = sorted({*track.excluded, *frames} - {*taken})
    track.save(update_fields=["excluded"])
    for face in person.faces.filter(exhibit__video=track.video, exhibit__frame_index__in=frames):
        Face.objects.filter(pk=face.pk).update(person=None)
        log(user, "frame.excluded", face.exhibit, f"Left {face.exhibit} out of {person}", face=face.id)


def sighting_in(track: Track, number: int) -> tuple[Window, float]:
    """The face's box in that frame, and the detector's confidence."""
    for each in track.sightings:
        if each["frame"] == number:
            return Window(each["x"], each["y"], each["size"], each["roll"]), each["score"]
    raise RefusedError(f"{track} does not hold frame {number}.")


def _decode(video: Exhibit, number: int) -> tuple[np.ndarray, float | None]:
    with reading(video) as reader:
        image = reader.frame(number)
        # Other pixels than at indexing mean a changed file, or only another version of the decoder.
        if not (reader.is_as_indexed() or cache.get(key := f"verified:{video.original_id}")):
            files.verify(video.original)
            cache.set(key, True, _TRUSTED_SECONDS)
        return image, reader.seconds(number)


def _take(user: User, video: Exhibit, number: int) -> tuple[Exhibit, np.ndarray]:
    correction, (image, seconds) = video.applied_correction, _decode(video, number)
    taken = video.frames.filter(frame_index=number, withdrawn_at=None)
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
def _face_in(frame: Exhibit, image: np.ndarray, box: Window, score: float) -> Face:
    lock(frame)
    if (face := faces.face_at(frame.faces.all(), box)) is None:
        face = faces.cut_face(frame, image, box, score)
        faces.save_face(face)
    return face
