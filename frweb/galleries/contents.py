"""The only writer of people, photos and templates, so that a gallery's counts and digest stay true."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet

from frweb.core.searching import folded
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.galleries.models import ENROL, RENEW, Enrolment, Gallery, Item, Outcome, Person, Photo, Template
from frweb.jobs import services as jobs
from recovery_engine.api.matching import Matcher

VECTOR = np.dtype("<f4")


@contextlib.contextmanager
def changing(gallery_id: UUID) -> Iterator[Gallery]:
    """A transaction that has the gallery to itself, and saves its row. All below run inside one."""
    with transaction.atomic():
        gallery = Gallery.objects.select_for_update(no_key=True).get(pk=gallery_id)
        yield gallery
        gallery.save()


def add_person(gallery: Gallery, name: str, reference: str = "") -> Person:
    gallery.last_number += 1
    gallery.n_people += 1
    return Person.objects.create(gallery=gallery, number=gallery.last_number, name=name, reference=reference)


def add_photo(gallery: Gallery, photo: Photo, key: str, vector: np.ndarray) -> None:
    photo.gallery, photo.sha256 = gallery, photo.original.sha256
    photo.save()
    _count(gallery, [photo], +1)
    _add_template(gallery, photo, key, vector)


def replace_template(gallery: Gallery, photo: Photo, key: str, made: np.ndarray | str) -> None:
    """`made` is the new vector, or why there is none. A photo that has gone meanwhile is passed over."""
    n_deleted, _ = Template.objects.filter(photo=photo).delete()
    if n_deleted:
        _add_template(gallery, photo, key, made)
        gallery.last_removal = gallery.revision


def remove_photos(gallery: Gallery, photos: QuerySet[Photo]) -> None:
    gone = list(photos.select_related("original", "crop"))
    Photo.objects.filter(pk__in=[photo.pk for photo in gone]).delete()
    _discard(stored for photo in gone for stored in (photo.original, photo.crop))
    _count(gallery, gone, -1)
    gallery.last_removal = gallery.revision = gallery.revision + 1


def remove_people(gallery: Gallery, people: Sequence[Person]) -> None:
    """Their lines in enrolments go too, since a file's path may name them."""
    remove_photos(gallery, Photo.objects.filter(person__in=people))
    remove_items(Item.objects.filter(person__in=people))
    _, deleted = Person.objects.filter(pk__in=[person.pk for person in people]).delete()
    gallery.n_people -= deleted.get(Person._meta.label, 0)


def unbound_items(person: Person) -> QuerySet[Item]:
    """Lines that may name the person, but were enrolled as nobody. One that waits needs their reference."""
    rows = Item.objects.filter(enrolment__gallery=person.gallery_id, person=None)
    labels = [words for label in (person.name, person.reference) if (words := _words(label))]
    settled = rows.filter(file=None).values_list("pk", "path", "name", "default_name", "reference")
    named = [pk for pk, *texts in settled.iterator() if any(each <= _words(*texts) for each in labels)]
    theirs = Q(pk__in=named) | Q(sha256__in=person.photos.values("sha256"), file=None)
    return rows.filter(theirs | Q(reference=person.reference) if person.reference else theirs)


def _words(*texts: str) -> set[str]:
    """A file may be called "lee_ann2.jpg" or "AnnLee.jpg"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(texts))
    return set(re.findall(r"[^\W\d_]+|\d+", folded(spaced)))


def remove_items(items: QuerySet[Item]) -> None:
    gone = list(items.select_related("file"))
    Item.objects.filter(pk__in=[item.pk for item in gone]).delete()
    _discard(item.file for item in gone if item.file)


def settle(item: Item, outcome: Outcome, cause: str = "") -> None:
    """End an item that brings no new photo, and delete its file."""
    stored, item.file, item.outcome, item.cause = item.file, None, outcome, cause
    item.save()
    _discard(filter(None, [stored]))


def drop_packaging(enrolment: Enrolment) -> None:
    """Delete the ZIP and the names as they were given, once the items hold all that is needed."""
    stored = [piece.file for piece in enrolment.pieces.select_related("file")] + [enrolment.table]
    enrolment.pieces.all().delete()
    enrolment.name, enrolment.reference, enrolment.table = "", "", None
    enrolment.save()
    _discard(filter(None, stored))


def remove_enrolment(enrolment: Enrolment) -> None:
    drop_packaging(enrolment)
    remove_items(enrolment.items.filter(file__isnull=False))
    enrolment.items.all().delete()
    enrolment.delete()


def carry_on(enrolment: Enrolment) -> None:
    """Save it, and see that a job is on its way. One that is running looks for more work as it ends."""
    if not (enrolment.job and enrolment.job.is_pending):
        enrolment.job = jobs.enqueue(
            ENROL, enrolment.created_by_id, is_bulk=True, enrolment=str(enrolment.id)
        )
    enrolment.save()


def adopt(gallery: Gallery, matcher: Matcher) -> None:
    """Note the worker's matcher, and have the photos enrolled again whose templates are another's."""
    if gallery.template_key != matcher.template_key:
        gallery.template_key = matcher.template_key
        gallery.revision += 1
    gallery.matcher_name, gallery.matcher_caution = matcher.name, matcher.caution or ""
    renew(gallery)


def renew(gallery: Gallery) -> None:
    if not (gallery.renewal and gallery.renewal.is_pending) and outdated(gallery).exists():
        gallery.renewal = jobs.enqueue(RENEW, is_bulk=True, gallery=str(gallery.id))


def outdated(gallery: Gallery) -> QuerySet[Template]:
    return gallery.templates.filter(key__in=set(_keys(gallery)) - {gallery.template_key})


def _keys(gallery: Gallery) -> Iterator[str]:
    """One step in the index for each, where DISTINCT or != would read every template."""
    keys = gallery.templates.order_by("key").values_list("key", flat=True)
    key = keys.first()
    while key is not None:
        yield key
        key = keys.filter(key__gt=key).first()


def _add_template(gallery: Gallery, photo: Photo, key: str, made: np.ndarray | str) -> None:
    gallery.revision += 1
    Template.objects.create(
        gallery=gallery,
        photo=photo,
        person_number=photo.person.number,
        key=key,
        problem=made if isinstance(made, str) else "",
        vector=b"" if isinstance(made, str) else made.astype(VECTOR).tobytes(),
    )


def _count(gallery: Gallery, photos: Sequence[Photo], sign: int) -> None:
    gallery.n_photos += sign * len(photos)
    total = int(gallery.digest, 16) + sign * sum(photo.share_of_digest for photo in photos)
    gallery.digest = f"{total % 2**256:064x}"


def _discard(stored_files: Iterable[StoredFile]) -> None:
    for stored in stored_files:
        files.discard(stored)
