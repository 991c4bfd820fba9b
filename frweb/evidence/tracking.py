"""What the worker does to follow one face, or all of them."""

import contextlib
from collections.abc import Iterable, Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from frweb.cases.services import lock_case
from frweb.core.errors import RefusedError
from frweb.evidence import tracks, videos
from frweb.evidence.models import Track, Tracking
from frweb.evidence.persons import check_in_use
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage
from recovery_engine.api import video as engine
from recovery_engine.api.faces import Detection
from recovery_engine.api.formats import encode_preview

MAX_TRACKS = 20_000
CORRECTED = "The video has been corrected since this was asked for."
_SAVED_EVERY_FRAMES, _THUMBNAIL_PX = 250, 192


def follow_one(track_id: UUID, report: ReportStage) -> Commit:
    if (row := Track.objects.filter(pk=track_id).first()) is None:
        raise RefusedError(CORRECTED)
    video, done = row.video, 0
    report("follow 0")
    with videos.reading_frames(video, video.applied_correction) as read_quietly:

        def read(numbers: Iterable[int]) -> Iterator[engine.Frame]:
            nonlocal done
            for frame in read_quietly(numbers):
                report(f"follow {(done := done + 1)}")
                yield frame

        start = next(read([row.frame]))
        face = Detection(row.x, row.y, row.size, score=0) if row.size else engine.face_at(start, row.x, row.y)
        track = engine.follow(read, video.frame_count or 0, start, face)
        tracks.fill(row, track.sightings, track.ends)
        best = [each.frame for each in engine.Clip.of(read, track.sightings).best]
    # The analyst must be able to hold each frame against the face that they chose.
    row.sharpest = best if row.frame in best else [*best[:-1], row.frame]
    found = {name: getattr(row, name) for name in ("sightings", "sharpest", "ends", "first", "last")}

    def commit() -> None:
        Track.objects.filter(pk=track_id).update(**found)

    return commit


def follow_all(tracking_id: UUID, report: ReportStage) -> Commit:
    """Tracks are written as they end, so that they can be looked at meanwhile, and outlast a stop."""
    if (row := Tracking.objects.filter(pk=tracking_id).first()) is None:
        raise RefusedError(CORRECTED)
    video, tracker, first_new = row.video, engine.Tracker(), tracks.next_number(row.video)
    with (
        videos.reading_frames(video, video.applied_correction) as read,
        # It reads ahead on another thread, which must stop before the reader is given back.
        contextlib.closing(engine.steps_through(read(range(row.reached, row.last + 1)))) as steps,
    ):
        for step in steps:
            report(f"follow {step.frame.number}")
            if (ended := tracker.step(step)) or step.frame.number % _SAVED_EVERY_FRAMES == 0:
                _save(row, ended, tracker.unfinished_since or row.reached, first_new)
    rest = tracker.finish(engine.End.VIDEO if row.last + 1 == video.frame_count else engine.End.STRETCH)
    return lambda: _save(row, rest, row.last + 1, first_new)


@transaction.atomic
def _save(row: Tracking, found: Iterable[engine.Track], reached: int, first_new: int) -> None:
    video = row.video
    lock_case(video.case_id)
    if not Tracking.objects.filter(pk=row.pk).update(reached=reached):
        raise RefusedError(CORRECTED)
    video.refresh_from_db(fields=["withdrawn_at", "withdrawal_reason"])
    check_in_use(video)
    for track in filter(engine.is_sure, found):
        if _is_known(video.tracks.exclude(number__gte=first_new, steps=[]), track):
            continue
        if (number := tracks.next_number(video)) > MAX_TRACKS:
            raise RefusedError(f"The video has reached the limit of {MAX_TRACKS:,} tracks.")
        opening = engine.End.STRETCH if row.first and track.ends[0] is engine.End.VIDEO else track.ends[0]
        new = Track(video=video, number=number)
        tracks.fill(new, track.sightings, [opening, track.ends[1]])
        if track.thumbnail:
            best, head = track.thumbnail
            new.frame, new.x, new.y = best.frame, best.box.x, best.box.y
            new.sharpest = list(dict.fromkeys([best.frame, *new.sharpest]))[: len(new.sharpest)]
            new.thumbnail = files.write(encode_preview(head, _THUMBNAIL_PX))
            new.thumbnail.save()
        new.save()


def _is_known(earlier: QuerySet[Track], track: engine.Track) -> bool:
    """Whether most of it has been followed before: by hand, in another stretch, or before a stop."""
    boxes = {each.frame: each.box for each in track.sightings}
    known = {
        each.frame
        for other in earlier.filter(first__lte=max(boxes), last__gte=min(boxes))
        for each in other.seen
        if each.frame in boxes and engine.apart(each.box, boxes[each.frame]) < 0.5
    }
    return 2 * len(known) > len(boxes)
