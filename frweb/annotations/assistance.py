"""What the engine does for an annotator who waits. It loads on first use, as most requests need none."""

from frweb.annotations.content import Content, Point, runs_of
from frweb.annotations.pictures import picture_of
from frweb.evidence.models import Face


def automatic(face: Face) -> Content:
    from recovery_engine.inputs import View, prepare
    from recovery_engine.model import schemes
    from recovery_engine.perception.detection import Detection

    box = Detection(face.x, face.y, face.size, face.roll, face.score)
    annotation = prepare(View(picture_of(face.exhibit), box)).annotation
    points = annotation.points[schemes.IBUG].round(2).tolist()
    return Content(tuple(Point(x, y) for x, y in points), runs_of(annotation.mask))
