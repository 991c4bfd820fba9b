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

AGAIN = "Its track was integrated again."


def integrate(track_id: UUID, user: User) -> Commit:
    if (track := Track.objects.filter(pk=track_id).first()) is None:
        raise RefusedError(CORRECTED)
    video = track.video
    with videos.reading_frames(video, video.applied_correction) as read:
        clip = Clip(read, track.kept, video.original.sha256)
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
    exhibit = Exhibit(
        case=video.case,
        kind=ExhibitKind.PHOTO,
        name=f"{PurePath(video.name).stem[:200]} track {track.number}{f' pose {pose}' * (pose > 1)}.png",
        uploaded_by=user,
        is_reconstruction=video.is_reconstruction,
        video=video,
        frame_index=record.reference.frame,
        frame_time=record.reference.seconds,
        integration=record.as_json() | {"correction": asdict(video.applied_correction)},
    )
    exhibit.original = files.write(
        pictures.encode_png(integration.image, record.statement(video.original.sha256))
    )
    pictures.prepare(exhibit, integration.image, Correction())
    return exhibit, faces.cut_face(exhibit, integration.image, record.face, record.face.score)
