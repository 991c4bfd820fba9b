"""What the main report says of a gallery's people: their name at signing, or why it gives none."""

from frweb.examinations.models import Examination, Naming
from frweb.galleries.models import Person
from frweb.reports.document.blocks import Text, alarm, muted, own
from frweb.reports.dossier import Dossier
from frweb.searches.models import Candidate

PHOTO_REMOVED = "The photo has since been removed from the gallery."
_PERSON_REMOVED = "They have since been removed from the gallery, so no name is given."
_KEPT_BY_HOLD = "They have since been removed from the gallery. A legal hold kept this name."
_RENAMED = "The gallery has changed this name or reference since the signing."


def listed_as(dossier: Dossier, candidate: Candidate) -> list[Text]:
    """The lines that follow their number in a search's table."""
    if naming := dossier.naming_of(candidate):
        return _named(dossier, candidate, naming)
    if removal := _removal(dossier, candidate):
        return [alarm(f"\n{removal}")]
    return [muted(f"\nNamed in {dossier.annex_of(candidate.search.gallery)}")]


def examined_as(dossier: Dossier, examination: Examination) -> list[Text]:
    """The lines that say whom its conclusion is about."""
    if not examination.candidate_id:
        return []
    candidate = candidate_of(dossier, examination)
    if naming := dossier.namings.get(examination.id):
        return _named(dossier, candidate, naming)
    return listed_as(dossier, candidate)


def present_name(dossier: Dossier, examination: Examination) -> str:
    """Empty unless it differs from the name at signing."""
    naming = dossier.namings.get(examination.id)
    return _name(naming.person) if naming and naming.person and naming.has_changed else ""


def candidate_of(dossier: Dossier, examination: Examination) -> Candidate:
    return next(each for each in dossier.shown if each.id == examination.candidate_id)


def _named(dossier: Dossier, candidate: Candidate, naming: Naming) -> list[Text]:
    removal = _removal(dossier, candidate) if naming.person_id else _KEPT_BY_HOLD
    cautions = filter(None, (_RENAMED * naming.has_changed, removal))
    return [f"\n{_name(naming)}", *(alarm(f"\n{each}") for each in cautions)]


def _name(of: Naming | Person) -> str:
    return ", ".join(filter(None, (own(of.name), of.reference and f"reference {own(of.reference)}")))


def _removal(dossier: Dossier, candidate: Candidate) -> str:
    if candidate.person_id is None or candidate.search.gallery.removed_at:
        return _PERSON_REMOVED
    return "" if candidate.photo_id in dossier.photos else PHOTO_REMOVED
