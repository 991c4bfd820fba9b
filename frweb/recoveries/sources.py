"""A recovery's inputs as the engine takes them."""

from dataclasses import replace

from frweb.annotations.assistance import annotated_view, bare_view
from frweb.files import services as files
from frweb.recoveries.models import Input
from recovery_engine.api.formats import Scan, read_scan
from recovery_engine.api.recovery import View
from recovery_engine.api.settings import Pose


def source_of(inputs: list[Input]) -> Scan | list[View]:
    first = inputs[0].face.exhibit
    if first.is_scan:
        return read_scan(files.read_verified(first.original), first.name)
    return [_view(each) for each in inputs]


def _view(given: Input) -> View:
    face, revision = given.face, given.revision
    source = files.read_verified(face.exhibit.working_file)
    view = annotated_view(face, source, revision.content) if revision else bare_view(face, source)
    if revision and given.uses_annotated_mask:
        is_vouched_for = revision.mask.drawn_by_id or revision.checked_by_id
        view = replace(view, mask_source="annotated" if is_vouched_for else "found")
    else:
        view = replace(view, mask=None)
    return replace(view, pose=Pose(**given.pose))
