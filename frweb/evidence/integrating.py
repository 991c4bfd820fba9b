"""Makes a track's item in the case: its integrated picture, and one more for each other pose."""

from dataclasses import asdict
from pathlib import PurePath
from uuid import UUID

import numpy as np

from frweb.accounts.models import User
from frweb.core.errors import RefusedError
from frweb.evidence import faces, persons, pictures, services, videos
from frweb.evidence.journal import log
from frweb.evidence.models import Exhibit, ExhibitKind, Face, Track
from frweb.evidence.tracking import CORRECTED
from frweb.files import services as files
from frweb.jobs.handlers import Commit
from recovery_engine.api.formats import Correction
from recovery_engine.api.video import Clip, Integration

MIXED = "Its track was joined from two that seem to show different people."
AGAIN = "Its track was integrated again."


def integrate(track_id: UUID, user: User) -> Commit:
    if (track := Track.objects.filter(pk=track_id).first()) is None:
        raise RefusedError(CORRECTED)
    video = track.video
    with videos.reading_frames(video, video.applied_correction) as read:
        clip = Clip.of(read, track.kept, video.original.sha256)
        made = [_unsaved(user, track, each, pose) for pose, each in enumerate(clip.integrations, 1)]

    def commit() -> None:
        services.lock_for_change(user, video)
        if (current := Track.objects.filter(pk=track_id).first()) is None:
            raise RefusedError(CORRECTED)
        if current.picture:
            services.withdraw(user, current.picture, AGAIN)
        for exhibit, face in made:
            exhibit.other_pose_of = None if exhibit is made[0][0] else made[0][0]
            vars(exhibit).update(services.intake_of(video))
            services.save_new(exhibit)
            faces.save_face(face)
            text = f"Integrated {exhibit.place_in_video} of {video} as {exhibit}"
            details = {"sha256": exhibit.original.sha256, "video_sha256": video.original.sha256}
            log(user, "track.integrated", exhibit, text, **details, integration=exhibit.integration)
        current.exhibit, current.sharpest = made[0][0], [each.frame for each in clip.best]
        current.save(update_fields=["exhibit", "sharpest"])
        if len(made) > 1:
            persons.confirm_person(user, video.case, [face for _, face in made])

    return commit


def best_frame_of(exhibit: Exhibit) -> np.ndarray:
    record = exhibit.integration_record
    if not (record and exhibit.video):
        raise RefusedError(f"{exhibit} is not an integrated picture.")
    with videos.reading_frames(exhibit.video, exhibit.whole_correction) as read:
        return record.part_of(next(read([record.reference.frame])).image, exhibit.pixel_size)


def _unsaved(user: User, track: Track, integration: Integration, pose: int) -> tuple[Exhibit, Face]:
    video, record = track.video, integration.record
    frames = {each.frame for each in (*record.used, *record.samples)}
    is_mixed = any(
        all(map(frames.intersection, each["two_people"])) for each in track.steps if each.get("two_people")
    )
    steps = [{name: each[name] for name in ("text", "by", "at")} for each in track.steps]
    stem = f"{PurePath(video.name).stem[:200]} track {track.number}"
    n_earlier = video.frames.filter(integration__track=track.number, other_pose_of=None).count()
    exhibit = Exhibit(
        case=video.case,
        kind=ExhibitKind.PHOTO,
        name=f"{stem}{f' version {n_earlier + 1}' * bool(n_earlier)}{f' pose {pose}' * (pose > 1)}.png",
        uploaded_by=user,
        caution=MIXED * is_mixed,
        is_reconstruction=video.is_reconstruction,
        video=video,
        frame_index=record.reference.frame,
        frame_time=record.reference.seconds,
        integration=record.as_json()
        | {
            "correction": asdict(video.applied_correction),
            "track": track.number,
            "steps": steps,
            "is_mixed": is_mixed,
        },
    )
    exhibit.original = files.write(
        pictures.encode_png(integration.image, record.statement(video.original.sha256))
    )
    pictures.prepare(exhibit, integration.image, Correction())
    face = faces.cut_face(exhibit, integration.image, record.face, record.face.score)
    if not face.score and any(each.get("is_drawn") for each in track.steps):
        face.drawn_by = user
    return exhibit, face
