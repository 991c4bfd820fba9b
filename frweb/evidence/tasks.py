import math
import time
from dataclasses import asdict
from typing import Any

import numpy as np

from frweb.accounts.models import User
from frweb.core.locks import lock
from frweb.evidence import integrating, tracking, video_files
from frweb.evidence.faces import cut_face, face_at, save_face
from frweb.evidence.models import (
    FIND_FACES,
    FOLLOW_ALL,
    FOLLOW_FACE,
    INDEX_VIDEO,
    INTEGRATE,
    MEASURE_FACE,
    Exhibit,
    Face,
)
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles
from frweb.jobs.models import Job, State
from recovery_engine.api.errors import NoFaceError
from recovery_engine.api.faces import Detection, face_box, find_faces, measure_quality
from recovery_engine.api.formats import encode_preview, read_image, read_scan
from recovery_engine.api.recovery import default_model, observe_scan
from recovery_engine.api.video import index_video

# In a crowd, the rest are measured on request.
FACES_MEASURED = 12


@handles(FIND_FACES)
def find_exhibit_faces(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    exhibit = Exhibit.objects.get(pk=arguments["exhibit"])
    report_stage("detect")
    return (_render_scan if exhibit.is_scan else _search_photo)(exhibit)


@handles(MEASURE_FACE)
def measure_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    face = Face.objects.get(pk=arguments["face"])
    report_stage("measure")
    face.quality = _quality(read_image(files.read_verified(face.exhibit.working_file)), face)
    return lambda: face.save(update_fields=["quality"])


@handles(INDEX_VIDEO)
def index_exhibit(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    video, report = Exhibit.objects.get(pk=arguments["exhibit"]), _each_second(report_stage)
    report_stage("index 0%")
    files.verify(video.original)
    with video_files.opened(video.original) as source:
        index = index_video(source, lambda share: report(f"index {share:.0%}"))
    last = float(index["seconds"][-1])
    video.frame_count, video.duration = len(index), None if math.isnan(last) else last
    video.index = stored = files.write(index.tobytes())

    def commit() -> None:
        stored.save()
        video.save(update_fields=["index", "frame_count", "duration"])

    return commit


@handles(FOLLOW_FACE)
def follow_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    return tracking.follow_one(arguments["track"], _each_second(report_stage))


@handles(FOLLOW_ALL)
def follow_all(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    return tracking.follow_all(arguments["tracking"], _each_second(report_stage))


@handles(INTEGRATE)
def integrate_track(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    report_stage("integrate")
    return integrating.integrate(arguments["track"], User.objects.get(pk=arguments["user"]))


def count_faces(exhibit: Exhibit, image: np.ndarray) -> int:
    """A tracked or drawn face can be recovered before the search for the picture's other faces has ended."""
    is_searched = (
        exhibit.is_scan
        or bool(exhibit.integration)
        or Job.objects.filter(pk=exhibit.job_id, state=State.DONE).exists()
    )
    present = list(Face.objects.filter(exhibit=exhibit))
    return len(present) + (0 if is_searched else len(_other_faces(image, present)))


def _other_faces(image: np.ndarray, present: list[Face]) -> list[Detection]:
    try:
        return [box for box in find_faces(image) if not face_at(present, box)]
    except NoFaceError:
        if not present:
            raise
        return []


def _search_photo(exhibit: Exhibit) -> Commit:
    """Faces that were drawn by hand or tracked may be there already, and keep their rows."""
    image, present = read_image(files.read_verified(exhibit.working_file)), list(exhibit.faces.all())
    # In an integrated picture, only the face that was followed is in register.
    others = [] if exhibit.integration else _other_faces(image, present)
    new = [cut_face(exhibit, image, box, box.score) for box in others]
    for face in [*present, *new][:FACES_MEASURED]:
        face.quality = face.quality or _quality(image, face)

    def commit() -> None:
        lock(exhibit)
        Face.objects.bulk_update(present, ["quality"])
        meanwhile = list(exhibit.faces.exclude(pk__in=[face.pk for face in present]))
        for face in new:
            if twin := face_at(meanwhile, _box(face)):
                Face.objects.filter(pk=twin.pk, quality__isnull=True).update(quality=face.quality)
            else:
                save_face(face)

    return commit


def _render_scan(exhibit: Exhibit) -> Commit:
    scan = read_scan(files.read_verified(exhibit.original), exhibit.name)
    views = observe_scan(scan, default_model().shape)
    image = views.images[0]
    face = cut_face(exhibit, image, face_box(views.annotation.points), score=1)
    render = files.write(encode_preview(image))

    def commit() -> None:
        render.save()
        Exhibit.objects.filter(pk=exhibit.pk).update(
            preview=render,
            width=image.shape[1],
            height=image.shape[0],
            is_reconstruction=scan.is_reconstruction,
        )
        save_face(face)

    return commit


def _box(face: Face) -> Detection:
    return Detection(face.x, face.y, face.size, face.roll)


def _quality(image: np.ndarray, face: Face) -> dict[str, Any]:
    return asdict(measure_quality(image, _box(face), default_model()))


def _each_second(report_stage: ReportStage) -> ReportStage:
    due = 0.0

    def report(stage: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            report_stage(stage)
            due = time.monotonic() + 1

    return report
