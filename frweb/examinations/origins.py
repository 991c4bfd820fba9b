"""Which search or comparison brought a photo from a gallery."""

from django.db.models import Q

from frweb.core.errors import RefusedError
from frweb.evidence.models import Face
from frweb.examinations.models import Examination
from frweb.searches.models import Candidate, Comparison


def set_origin(examination: Examination, named: Candidate | None = None) -> None:
    """The examined face need not be the searched one, and the two sides may be swapped."""
    questioned, reference = examination.questioned, examination.reference
    if named and not Candidate.objects.filter(_gave(reference), pk=named.pk).exists():
        raise RefusedError("The reference is not the photo of that candidate.")
    examination.candidate, examination.comparison = named, None
    for copy, other in ((reference, questioned), (questioned, reference)):
        if examination.origin is None:
            found = Candidate.objects.filter(_gave(copy)).alias(is_same=Q(search__face=other))
            examination.candidate = found.order_by("-is_same", "search__created_at").first()
        if examination.origin is None:
            compared = Comparison.objects.filter(_gave(copy)).alias(is_same=Q(face=other))
            examination.comparison = compared.order_by("-is_same", "created_at").first()


def _gave(face: Face) -> Q:
    """A corrected version has new faces. Its only face is still the person, but one of several may not be."""
    if face.exhibit.replaces_id and face.exhibit.faces.count() == 1:
        return Q(reference__exhibit__original=face.exhibit.original_id)
    return Q(reference=face)
