import dataclasses
from typing import Any

import numpy as np

from frweb.core.photos import surroundings
from frweb.evidence.models import FIND_FACES, Exhibit, Face
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles
from recovery_engine.io.images import encode_preview, read_image
from recovery_engine.io.scans import read_scan
from recovery_engine.model.face_model import default_model
from recovery_engine.perception.detection import Detection, find_faces
from recovery_engine.perception.landmarks import face_box
from recovery_engine.representation.scan import observe_scan

CROP_PIXELS = 1024


@handles(FIND_FACES)
def find_exhibit_faces(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    exhibit = Exhibit.objects.get(pk=arguments["exhibit"])
    report_stage("detect")
    image, detections = _search(exhibit)
    faces = [_face(exhibit, image, found, number) for number, found in enumerate(detections, start=1)]
    render = files.write(encode_preview(image)) if exhibit.is_scan else None

    def commit() -> None:
        if render:
            render.save()
            Exhibit.objects.filter(pk=exhibit.pk).update(
                preview=render, width=image.shape[1], height=image.shape[0]
            )
        for face in faces:
            face.crop.save()
            face.save()

    return commit


def _search(exhibit: Exhibit) -> tuple[np.ndarray, list[Detection]]:
    """The photo, or a scan's frontal render, and the faces in it."""
    original = files.read_verified(exhibit.original)
    if exhibit.is_scan:
        views = observe_scan(read_scan(original, exhibit.name), default_model().shape)
        return views.images[0], [Detection(**dataclasses.asdict(face_box(views.annotation.points)))]
    image = read_image(original)
    return image, find_faces(image)


def _face(exhibit: Exhibit, image: np.ndarray, found: Detection, number: int) -> Face:
    box = surroundings(found.x, found.y, found.size, image.shape[1], image.shape[0])
    pixels = image[box.top : box.top + box.height, box.left : box.left + box.width]
    crop = files.write(encode_preview(pixels, CROP_PIXELS))
    return Face(exhibit=exhibit, number=number, crop=crop, crop_box=box, **dataclasses.asdict(found))
