"""Erasing a gallery's person, there and in the cases that they were put forward in.

A gallery's manager need not be a member of those cases. So a case loses only what nothing rests on, and
keeps the rest for its owners to decide.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet, Sum
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.audit import services as audit
from frweb.audit.models import Entry
from frweb.cases import selectors
from frweb.cases.models import Case
from frweb.cases.retention import lock_holds, tell_owners
from frweb.core.errors import ConflictError, RefusedError
from frweb.core.locks import lock
from frweb.evidence.models import Exhibit
from frweb.examinations.models import Examination
from frweb.galleries import contents
from frweb.galleries.models import Item, Person, Photo
from frweb.galleries.services import managing, remove_person, require_manager, why_held
from frweb.operations.erasure import leftovers, other_cases, persons
from frweb.operations.erasure.committing import erasing
from frweb.operations.erasure.plans import OUTSIDE, Plan, Reason, lines
from frweb.operations.erasure.rows import Doomed
from frweb.operations.wording import counted
from frweb.reports.models import Annex
from frweb.searches.models import Candidate, Comparison

HELD = "it is under a legal hold"
HELD_ELSEWHERE = "a case under a legal hold has compared it"
EXAMINED = "an examination cites it"
REPORTED = "a report prints it"


@dataclass(frozen=True)
class Trace:
    """What one case holds of the person, besides a number and a score."""

    case: Case
    copies: Doomed
    """Of their photos, with all that was made from those."""
    n_annexes: int
    why_kept: str

    @property
    def keeps_something(self) -> bool:
        return bool(self.why_kept and (self.copies.ids(Exhibit) or (self.case.is_held and self.n_annexes)))


def plan(user: User, person: Person) -> Plan:
    return _plan(user, person, [_trace(case, person) for case in _cases_of(person)])


@erasing
def erase(user: User, person: Person, reason: Reason, number: int) -> Plan:
    require_manager(user, person.gallery)
    if number != person.number:
        raise RefusedError(f"Type the person's number, {person.number}. Nothing was erased.")
    lock(*_cases_of(person))
    with managing(user, person.gallery_id) as gallery:
        person = get_object_or_404(gallery.people, pk=person.pk)
        lock(*_cases_of(person))  # a search may have listed them meanwhile
        lock_holds()
        for case in (cases := list(_cases_of(person))):
            persons.cancel_reports(case)
        traces = [_trace(case, person) for case in cases]
        if (done := _plan(user, person, traces)).obstacle:
            raise ConflictError(done.obstacle)
        for trace in traces:
            _erase_from_case(user, trace, person, reason)
        photos = dict(person.photos.values_list("pk", "sha256"))
    remove_person(user, person)
    for case in cases:
        leftovers.drop_from(case)
    text = f"Erased {person} ({reason.label.lower()})"
    n_keeping = sum(trace.keeps_something for trace in traces)
    entries = _entries_about(person, photos)
    audit.erase_person(user, gallery.id, entries, text, reason=reason.value, cases_that_keep_a_copy=n_keeping)
    return done


def _cases_of(person: Person) -> QuerySet[Case]:
    listed = Candidate.objects.filter(person=person).values("search__case")
    return Case.objects.filter(
        Q(pk__in=listed) | Q(pk__in=_comparisons_of(person).values("case")), erased_at=None
    ).order_by("pk")


def _comparisons_of(person: Person) -> QuerySet[Comparison]:
    return Comparison.objects.filter(gallery=person.gallery_id, person_number=person.number)


def _trace(case: Case, person: Person) -> Trace:
    copies = _copies(case, person)
    doomed = persons.made_from(case, copies)
    annexes = Annex.objects.filter(report__case=case, photos__person=person).distinct()
    return Trace(case, doomed, annexes.count(), _why_kept(doomed, copies))


def _copies(case: Case, person: Person) -> QuerySet[Exhibit]:
    """One that was withdrawn and taken again is no candidate's now, and is known by its name and hash."""
    listed = Candidate.objects.filter(search__case=case, person=person)
    compared = _comparisons_of(person).filter(case=case)
    hashes = {
        *listed.values_list("photo_sha256", flat=True),
        *person.photos.values_list("sha256", flat=True),
        *(each["sha256"] for each in compared.values_list("other_input", flat=True) if each),
    }
    own = _originals_of(listed) | _originals_of(compared)
    alike = case.exhibits.filter(original__sha256__in=hashes, name__startswith="reference-")
    earlier = set(alike.values_list("original", flat=True)) - _taken(case)
    return case.exhibits.filter(original__in=own | earlier)


def _taken(case: Case) -> set[object]:
    """The files that are the present copy of anyone's photo."""
    return _originals_of(Candidate.objects.filter(search__case=case)) | _originals_of(case.comparisons.all())


def _originals_of(rows: QuerySet[Candidate] | QuerySet[Comparison]) -> set[object]:
    return set(rows.exclude(reference=None).values_list("reference__exhibit__original", flat=True))


def _why_kept(doomed: Doomed, copies: QuerySet[Exhibit]) -> str:
    if doomed.case.is_held:
        return HELD
    if doomed.ids(Examination):
        return EXAMINED
    if other_cases.why_held(other_cases.comparisons_with_faces_of(doomed)):
        return HELD_ELSEWHERE
    # A report leaves out only a present copy.
    is_printed = copies.exclude(original__in=_taken(doomed.case)).exists()
    return REPORTED if is_printed and persons.reports_showing(doomed).exists() else ""


def _erase_from_case(user: User, trace: Trace, person: Person, reason: Reason) -> None:
    case, whom = trace.case, f"{person} of the gallery {person.gallery}"
    if trace.keeps_something:
        text = f"Erased {whom} ({reason.label.lower()}). This case keeps its copy, as {trace.why_kept}"
        tell_owners(user, case, f"erased {whom}. This case keeps its copy until an owner erases it")
        audit.record(user, "copy.kept", case.id, None, text)
    elif trace.copies.ids(Exhibit):
        persons.take_out(user, trace.copies, reason, f"the copy of {whom}")
        tell_owners(user, case, f"erased {whom}, and this case's copy of their photo")


def _plan(user: User, person: Person, traces: list[Trace]) -> Plan:
    n_photos = person.photos.count()
    n_lines = person.items.count() + contents.unbound_items(person).count()
    freed = [each.copies for each in traces if not each.why_kept and each.copies.ids(Exhibit)]
    goes = lines(
        (1, "name and reference", ""),
        (n_photos, "photo, with its template", "photos, with their templates"),
        (n_lines, "line of an enrolment", "lines of enrolments"),
        (sum(each.n_annexes for each in traces if not each.case.is_held), "report annex", "report annexes"),
        (len(freed), "case's copy, with all made from it", "cases' copies, with all made from them"),
    )
    size = person.photos.aggregate(n=Sum("original__size", default=0) + Sum("crop__size", default=0))["n"]
    stays = [*_kept_by_cases(user, traces), *_kept_by_the_gallery(person)]
    if traces:
        stays.append("Searches and comparisons that listed them keep a number, a score and the photo's hash.")
    stays += [
        "Whatever shows or names them without coming from this gallery: another gallery, a case's own "
        "evidence, or text that somebody typed.",
        OUTSIDE,
    ]
    return Plan(goes, stays, size + sum(each.stored_bytes() for each in freed), why_held(person.photos.all()))


def _kept_by_cases(user: User, traces: list[Trace]) -> Iterator[str]:
    kept = [each for each in traces if each.keeps_something]
    own = set(selectors.cases(user).filter(pk__in=[each.case.pk for each in kept]))
    ending = "Reports that name them stay too. {} owners are told, and can erase all that."
    for each in kept:
        if each.case in own:
            name = f"The case {each.case.reference}, {each.case.title},"
            yield f"{name} keeps its copy, as {each.why_kept}. {ending.format('Its')}"
    for cause, n in Counter(each.why_kept for each in kept if each.case not in own).items():
        if n == 1:
            yield f"A case that you cannot open keeps its copy, as {cause}. {ending.format('Its')}"
        else:
            yield f"{n:,} cases that you cannot open each keep a copy, as {cause}. {ending.format('Their')}"


def _kept_by_the_gallery(person: Person) -> Iterator[str]:
    shared = Photo.objects.filter(gallery=person.gallery_id, sha256__in=person.photos.values("sha256"))
    if others := sorted(set(shared.exclude(person=person).values_list("person__number", flat=True))):
        yield f"A photo that shows them is also enrolled for person {', '.join(map(str, others))}."
    if n := _waiting_namesakes(person).count():
        yield (
            f"{counted(n, 'file')} of an enrolment, with the same name or photo, that may be somebody "
            "else's. To delete such a file, leave it out or cancel its enrolment."
        )
    unread = person.gallery.enrolments.filter(is_sorted=False, cancelled_at=None, person=None)
    if n := unread.count():
        yield (
            f"The files of {counted(n, 'enrolment')} that frweb has yet to read. If they are among "
            "those, they will be enrolled again, unless it is cancelled."
        )


def _waiting_namesakes(person: Person) -> QuerySet[Item]:
    alike = Q(sha256__in=person.photos.values("sha256")) | (Q(name=person.name) if person.name else Q())
    unsettled = Item.objects.filter(enrolment__gallery=person.gallery_id, person=None).exclude(file=None)
    return unsettled.filter(alike).exclude(pk__in=contents.unbound_items(person))


def _entries_about(person: Person, photos: dict[UUID, str]) -> list[int]:
    """A gallery's log names nobody, but it gives their photos' hashes."""
    about = Q(subject_id__in=[person.pk, *photos])
    for sha256 in set(photos.values()):
        about |= Q(action="gallery.face.chosen", details__contains=sha256)
    return list(Entry.objects.filter(about, case_id=person.gallery_id).values_list("number", flat=True))
