"""What an analyst does with tracks: starts them, edits them, and takes them into the case."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from frweb.accounts.models import User
from frweb.cases.services import require_examiner
from frweb.core.errors import ConflictError, RefusedError
from frweb.evidence import persons, services, videos
from frweb.evidence.faces import SMALLEST_BOX_PX
from frweb.evidence.journal import log
from frweb.evidence.models import (
    FOLLOW_ALL,
    FOLLOW_FACE,
    INTEGRATE,
    Exhibit,
    Face,
    Person,
    Status,
    Track,
    Tracking,
)
from frweb.files import services as files
from frweb.jobs import services as jobs
from frweb.jobs.models import Job, State
from recovery_engine.api.faces import Window
from recovery_engine.api.video import MAX_FRAMES, Clip, Sighting, best_of, frames_named

CHANGED = "Frames that it was made from, or that a search with it looks at, were taken out of its track."
_PENDING = (State.QUEUED, State.RUNNING)


@transaction.atomic
def start_tracking(user: User, video: Exhibit, first: int = 0, last: int | None = None) -> Tracking:
    services.lock_for_change(user, video)
    _check_frame(video, last := (video.frame_count or 1) - 1 if last is None else last)
    if first > last:
        raise RefusedError(f"The stretch starts at frame {first}, after its last frame {last}.")
    if video.trackings.filter(job__state__in=_PENDING).exists():
        raise RefusedError(f"The faces in {video} are being followed already. Wait for that, or cancel it.")
    tracking = Tracking(video=video, first=first, last=last, reached=first)
    tracking.job = jobs.enqueue(FOLLOW_ALL, user.id, is_bulk=True, tracking=str(tracking.id))
    tracking.save()
    log(user, "video.tracked", video, f"Started {tracking} of {video}")
    return tracking


@transaction.atomic
def start_track(
    user: User, video: Exhibit, frame: int, x: float, y: float, size: float | None = None
) -> Track:
    """A point on a face that has a track already gives that one. With a `size`, the box is taken as drawn."""
    services.lock_for_change(user, video)
    _check_frame(video, frame)
    width, height = video.pixel_size
    if size is not None and not (
        SMALLEST_BOX_PX <= size <= max(width, height) and 0 <= x < width and 0 <= y < height
    ):
        raise RefusedError(
            f"The box must be on the frame, and {SMALLEST_BOX_PX} to {max(width, height)} pixels wide."
        )
    for track in video.tracks.filter(first__lte=frame, last__gte=frame) if size is None else ():
        if track.holds(frame, Window(x, y, 0)):
            return track
    track = Track(video=video, number=next_number(video), frame=frame, x=x, y=y, size=size)
    track.job = jobs.enqueue(FOLLOW_FACE, user.id, is_bulk=True, track=str(track.id))
    text = f"Followed {'a box that was drawn' if size else 'a face that was chosen'} in frame {frame}"
    track.steps = [_step(user, text, is_drawn=bool(size))]
    track.save()
    log(user, "video.tracked", video, f"{text} of {video}", x=x, y=y, size=size)
    return track


@transaction.atomic
def cancel(user: User, work: Track | Tracking) -> None:
    require_examiner(user, work.video.case)
    if work.job_id is None:
        raise RefusedError(f"{work} has no work under way.")
    jobs.cancel_for(user, work)
    log(user, "track.cancelled", work.video, f"Cancelled {work} of {work.video}")


@transaction.atomic
def retry(user: User, work: Track | Tracking) -> None:
    services.lock_for_change(user, work.video)
    if work.job_id is None:
        raise RefusedError(f"{work} has no work that failed.")
    jobs.retry(work)
    log(user, "track.retried", work.video, f"Tried {work} of {work.video} again")


@transaction.atomic
def drop_frames(user: User, track: Track, frames: Collection[int], dropped: bool = True) -> None:
    _lock_for_edit(user, track)
    if strange := {*frames} - {each["frame"] for each in track.sightings}:
        raise RefusedError(f"{track} does not hold frame {min(strange)}.")
    track.excluded = sorted({*track.excluded, *frames} if dropped else {*track.excluded} - {*frames})
    if not track.kept:
        raise RefusedError("A track keeps at least one frame.")
    _save_edited(user, track, f"{'Dropped' if dropped else 'Took back'} {frames_named(frames)} of {track}")
    _leave_person(user, track)


@transaction.atomic
def split(user: User, track: Track, frame: int) -> Track:
    """The part from `frame` on becomes a track of its own."""
    _lock_for_edit(user, track)
    earlier, later = (
        [each for each in track.seen if (each.frame >= frame) == side] for side in (False, True)
    )
    if not all(any(each.frame not in track.excluded for each in part) for part in (earlier, later)):
        raise RefusedError(f"{track} can be split only where it keeps a frame on either side.")
    new = Track(video=track.video, number=next_number(track.video), excluded=track.excluded)
    fill(new, later, ["split", track.ends[1]])
    text = f"Split {new} off {track} at frame {frame}"
    new.steps = [*track.steps, _step(user, text)]
    new.save()
    fill(track, earlier, [track.ends[0], "split"])
    _save_edited(user, track, text)
    return new


def join(user: User, track: Track, other: Track, overrule: bool = False) -> None:
    """`other` becomes a part of `track`."""
    require_examiner(user, track.video.case)
    if other == track or other.video_id != track.video_id:
        raise RefusedError("Choose another track of the same video.")
    is_mismatch = _seem_different(track, other)
    with transaction.atomic():
        _lock_for_edit(user, track, other)
        if both := {each.frame for each in track.kept} & {each.frame for each in other.kept}:
            raise RefusedError(
                f"Both tracks are in {frames_named(both)}, and nobody is in two places. "
                "If one of them is wrong there, split it or drop those frames first."
            )
        if is_mismatch and not overrule:
            raise ConflictError(f"{track} and {other} seem to show different people.")
        kept = {each.frame: each for each in [*track.kept, *other.kept]}
        sightings = {each.frame: each for each in [*track.seen, *other.seen]} | kept
        if len(sightings) > 2 * MAX_FRAMES:
            raise RefusedError(f"A track holds at most {2 * MAX_FRAMES:,} frames.")
        ends = (
            min(track, other, key=lambda each: each.first or 0).ends[0],
            max(track, other, key=lambda each: each.last or 0).ends[1],
        )
        people = [[each.frame for each in one.kept] for one in (track, other)] if is_mismatch else []
        track.excluded = sorted(sightings.keys() - kept.keys())
        fill(track, [sightings[frame] for frame in sorted(sightings)], ends)
        track.steps += [each for each in other.steps if each not in track.steps]
        if not track.picture:
            track.exhibit = other.picture
        services.delete_tracks(Track.objects.filter(pk=other.pk))
        text = f"Joined {other} to {track}{', though they seem to show two people' * is_mismatch}"
        _save_edited(user, track, text, two_people=people)


@transaction.atomic
def integrate(user: User, track: Track) -> None:
    """Queue the picture that is the track's item in the case. It takes the place of an earlier one."""
    _lock_for_edit(user, track)
    _check_stated(track.video)
    earlier = Job.objects.filter(pk__in=[track.job_id], state=State.DONE)
    track.job = jobs.enqueue(INTEGRATE, user.id, track=str(track.id), user=str(user.id))
    track.save(update_fields=["job"])
    transaction.on_commit(earlier.delete)
    log(user, "track.picked", track.video, f"Picked {track} of {track.video}")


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
    _check_stated(video)
    if both := set(frames) & set(excluded):
        raise RefusedError(f"Frame {min(both)} cannot be both taken and left out.")
    boxes = {number: sighting_in(track, number).box for number in sorted(set(frames))}
    chosen = {
        n: videos.face_in(*videos.take_frame(user, video, n), box, box.score) for n, box in boxes.items()
    }
    with transaction.atomic():
        person = persons.confirm_person(user, video.case, list(chosen.values()), label, overrule)
        track.refresh_from_db()
        held = {each["frame"] for each in track.sightings}
        for numbers, dropped in (({*frames} & {*track.excluded}, False), ({*excluded} & held, True)):
            if numbers:
                drop_frames(user, track, numbers, dropped)
    return person, [chosen[number] for number in dict.fromkeys(frames)]


def sighting_in(track: Track, number: int) -> Sighting:
    for each in track.sightings:
        if each["frame"] == number:
            return Sighting.from_json(each)
    raise RefusedError(f"{track} does not hold frame {number}.")


def fill(track: Track, sightings: Sequence[Sighting], ends: Sequence[str]) -> None:
    """Give a track these frames, without saving it."""
    frames = {each.frame for each in sightings}
    track.sightings, track.ends = [each.as_json() for each in sightings], list(ends)
    track.first, track.last = min(frames), max(frames)
    track.excluded = sorted(frames.intersection(track.excluded))
    best = best_of(track.kept)
    track.sharpest = [each.frame for each in best]
    if track.frame not in frames:
        track.frame, track.x, track.y, track.size = best[0].frame, best[0].box.x, best[0].box.y, None
        if stale := track.thumbnail:
            track.thumbnail = None
            Track.objects.filter(pk=track.pk).update(thumbnail=None)
            files.discard(stale)


def next_number(video: Exhibit) -> int:
    """The caller holds the lock on its case."""
    return video.tracks.aggregate(last=Max("number", default=0))["last"] + 1


def _leave_person(user: User, track: Track) -> None:
    """A dropped frame that was taken earlier is no longer one person with the track's other frames."""
    taken = Face.objects.filter(exhibit__video=track.video, exhibit__integration__isnull=True).exclude(
        person=None
    )
    own = [
        face
        for face in taken.select_related("exhibit", "person")
        if track.holds(face.exhibit.frame_index, face.window)
    ]
    people = {face.person for face in own if face.exhibit.frame_index not in track.excluded}
    for face in own:
        if face.exhibit.frame_index in track.excluded and face.person in people:
            Face.objects.filter(pk=face.pk).update(person=None)
            log(
                user,
                "frame.excluded",
                face.exhibit,
                f"Left {face.exhibit} out of {face.person}",
                face=face.id,
            )


def _seem_different(track: Track, other: Track) -> bool:
    if not (track.sightings and other.sightings):
        return False
    with videos.reading_frames(track.video, track.video.applied_correction) as read:
        return Clip.of(read, track.kept).seems_other_than(Clip.of(read, other.kept))


def _check_frame(video: Exhibit, frame: int) -> None:
    if frame >= (video.frame_count or 0):
        raise RefusedError(f"{video} has no frame {frame}, or has not been indexed yet.")


def _check_stated(video: Exhibit) -> None:
    if video.status == Status.UNSTATED:
        raise RefusedError(f"Say first whether {video} is questioned or known.")


def _lock_for_edit(user: User, *tracks: Track) -> None:
    services.lock_for_change(user, tracks[0].video)
    for track in tracks:
        if not Track.objects.filter(pk=track.pk).exists():
            raise RefusedError(f"{track} has been joined to another, or its video has been corrected.")
        track.refresh_from_db()
        if track.job and track.job.is_pending:
            raise RefusedError(f"{track} is being worked on. Wait for that, or cancel it.")
        if not track.sightings:
            raise RefusedError(f"{track} holds no frame.")


def _step(user: User, text: str, **details: object) -> dict[str, object]:
    return {"text": text, "by": str(user), "at": timezone.now().isoformat(), **details}


def _save_edited(user: User, track: Track, text: str, **details: object) -> None:
    """A picture that holds a frame which may show someone else must not stay in use."""
    track.steps.append(_step(user, text, **details))
    track.save()
    log(user, "track.edited", track.video, f"{track.video}: {text}")
    if picture := track.picture:
        records = filter(None, (each.integration_record for each in [picture, *picture.other_poses.all()]))
        used = {each.frame for record in records for each in (*record.used, *record.samples)}
        if used - {each.frame for each in track.kept}:
            services.withdraw(user, picture, CHANGED)
