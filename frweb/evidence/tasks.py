import dataclasses
from typing import Any

from frweb.core.photos import surroundings
from frweb.evidence.models import FIND_FACES, Exhibit, Face
from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles
from recovery_engine.io.images import encode_preview, read_image
from recovery_engine.perception.detection import find_faces

CROP_PIXELS = 1024


@handles(FIND_FACES)
def find_exhibit_faces(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    exhibit = Exhibit.objects.get(pk=arguments["exhibit"])
    report_stage("detect")
    image = read_image(files.read_verified(exhibit.original))
    faces = []
    for number, found in enumerate(find_faces(image), start=1):
        box = surroundings(found.x, found.y, found.size, exhibit.width, exhibit.height)
        pixels = image[box.top : box.top + box.height, box.left : box.left + box.width]
        crop = files.write(encode_preview(pixels, CROP_PIXELS))
        faces.append(
            Face(exhibit=exhibit, number=number, crop=crop, crop_box=box, **dataclasses.asdict(found))
        )

    def commit() -> None:
        for face in faces:
            face.crop.save()
            face.save()

    return commit
