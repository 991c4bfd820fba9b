"""What the main report says of a gallery's people: their name at signing, or why it gives none."""

from frweb.examinations.models import Examination, Naming
from frweb.galleries.models import Person
from frweb.reports.document.blocks import Text, alarm, muted, own
from frweb.reports.dossier import Dossier
from frweb.searches.models import Candidate, Comparison

PHOTO_REMOVED = "The photo has since been removed from the gallery."
_PERSON_REMOVED = "They have since been removed from the gallery, so no name is given."
_KEPT_BY_HOLD = "They have since been removed from the gallery. A legal hold kept this name."
_RENAMED = "The gallery has changed this name or reference since the signing."


def listed_as(dossier: Dossier, row: Candidate | Comparison) -> list[Text]:
    """The lines that follow their number in a search's table."""
    if isinstance(row, Candidate) and (naming := dossier.naming_of(row)):
        return _named(dossier, row, naming)
    if (removal := _removal(dossier, row)) or row.gallery is None:
        return [alarm(f"\n{removal}")]
    return [muted(f"\nNamed in {dossier.annex_of(row.gallery)}")]


def examined_as(dossier: Dossier, examination: Examination) -> list[Text]:
    """The lines that say whom its conclusion is about."""
    if (origin := examination.origin) is None:
        return []
    if naming := dossier.namings.get(examination.id):
        return _named(dossier, origin, naming)
    return listed_as(dossier, origin)


def present_name(dossier: Dossier, examination: Examination) -> str:
    """Empty unless it differs from the name at signing."""
    naming = dossier.namings.get(examination.id)
    return _name(naming.person) if naming and naming.person and naming.has_changed else ""


def _named(dossier: Dossier, row: Candidate | Comparison, naming: Naming) -> list[Text]:
    removal = _removal(dossier, row) if naming.person_id else _KEPT_BY_HOLD
    cautions = filter(None, (_RENAMED * naming.has_changed, removal))
    return [f"\n{_name(naming)}", *(alarm(f"\n{each}") for each in cautions)]


def _name(of: Naming | Person) -> str:
    return ", ".join(filter(None, (own(of.name), of.reference and f"reference {own(of.reference)}")))


def _removal(dossier: Dossier, row: Candidate | Comparison) -> str:
    gallery, photo_id = row.gallery, row.photo_id if isinstance(row, Candidate) else row.other_photo_id
    if (
        gallery is None
        or gallery.removed_at
        or not gallery.people.filter(number=row.person_number or 0).exists()
    ):
        return _PERSON_REMOVED
    return "" if photo_id in dossier.photos else PHOTO_REMOVED
