"""Examinations and verifications, made through their services."""

import io
import uuid

from PIL import Image, PngImagePlugin

from frweb.examinations import services, verifying
from frweb.examinations.models import Verification
from frweb.examinations.worksheet import Component
from frweb.files.services import read_verified
from tests.web.galleries import enrol, make_gallery
from tests.web.searches import make_search
from tests.web.team.working import SIDE, add_photo

MARKER = {
    "number": 1,
    "component": "nose",
    "questioned": {"x": 10.5, "y": 20},
    "reference": {"x": 30, "y": 40},
}


def add_face(case, name="a.png", remark="", **fields):
    """The face of a photo whose bytes no other has. `remark` goes into its metadata."""
    buffer, info = io.BytesIO(), PngImagePlugin.PngInfo()
    info.add_text("Comment", f"{remark} {uuid.uuid4()}")
    Image.new("1", (SIDE, SIDE)).save(buffer, "PNG", pnginfo=info)
    (face,) = add_photo(case, name, content=buffer.getvalue())
    vars(face.exhibit).update(fields)
    face.exhibit.save()
    return face


def candidate_for(user, face, name="Ada Quill", gallery=None):
    """The one candidate of a new search, whose photo has been copied into the case."""
    reference = add_face(face.exhibit.case, "candidate.png", remark=name, status="known")
    photo = enrol(gallery or make_gallery(user), name, read_verified(reference.exhibit.original).getvalue())
    found = make_search(user, face, [photo]).candidates
    found.update(reference=reference)
    return found.get()


def start(user, case, questioned=None, reference=None, **options):
    questioned = questioned or add_face(case, "questioned.png", status="questioned")
    reference = reference or add_face(case, "known.png", status="known")
    return services.start(user, case, questioned, reference, **options)[0]


def full(conclusion="same", note=""):
    """Changes that make any opinion ready to sign."""
    worksheet = {component: {"finding": "not_visible"} for component in Component.values}
    worksheet |= {"nose": {"finding": "similar", "note": note}, "ears": {"finding": "different"}}
    judged = {"conclusion": conclusion, "reasoning": note or "The findings point that way"}
    return {"worksheet": worksheet, "markers": [dict(MARKER)], **judged}


def fill(user, opinion, conclusion="same", note=""):
    if isinstance(opinion, Verification):
        verifying.save(opinion, opinion.version, full(conclusion, note))
    else:
        services.save(user, opinion, opinion.version, full(conclusion, note))
    return opinion


def conclude(user, opinion, conclusion="same", note=""):
    fill(user, opinion, conclusion, note)
    if isinstance(opinion, Verification):
        verifying.sign(opinion, opinion.version)
    else:
        services.sign(user, opinion, opinion.version)
    return opinion
