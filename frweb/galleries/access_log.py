"""Logs who has seen an enrolled person. A gallery has a log of its own, under its id, that names nobody."""

import itertools
from collections.abc import Iterable

from django.core.cache import cache
from django.db.models import Q

from frweb.accounts.models import User
from frweb.audit.models import Entry
from frweb.audit.services import SITTING_SECONDS, record, record_once
from frweb.galleries.models import Enrolment, Person, Photo

FILES_VIEWED = "gallery.files.viewed"


def record_view(user: User, people: Iterable[Person], where: str) -> None:
    """Log that these names or photos were shown. `where` ends the sentence, as "in the list" does.

    Each is logged once in a sitting, so the pictures of a page add no entry to that of the page.
    """
    unlogged = {person for person in people if not cache.get(_look(user, person))}
    in_order = sorted(unlogged, key=lambda person: (person.gallery_id, person.number))
    for gallery_id, run in itertools.groupby(in_order, lambda person: person.gallery_id):
        first, *others = shown = list(run)
        subject, whom = (gallery_id, f"{len(shown)} people") if others else (first.id, str(first))
        numbers = [f"#{person.number}" for person in shown]
        record(user, "gallery.people.viewed", gallery_id, subject, f"Saw {whom} {where}", people=numbers)
        cache.set_many({_look(user, person): True for person in shown}, SITTING_SECONDS)


def record_opening(user: User, person: Person) -> None:
    record_once(user, "gallery.person.viewed", person.gallery_id, person.id, f"Opened {person}")
    cache.set(_look(user, person), True, SITTING_SECONDS)


def record_download(user: User, photo: Photo, is_original: bool) -> None:
    action, deed = ("downloaded", "Downloaded") if is_original else ("viewed", "Opened")
    text = f"{deed} {photo} of {photo.person}"
    record(user, f"gallery.photo.{action}", photo.gallery_id, photo.person_id, text, sha256=photo.sha256)


def record_file_list(user: User, enrolment: Enrolment) -> None:
    """Their paths name people."""
    gallery_id = enrolment.gallery_id
    record_once(user, FILES_VIEWED, gallery_id, gallery_id, "Saw the files of an enrolment")


def has_seen(user: User, person: Person) -> bool:
    """Whether the user may ever have been shown the person's name or photo, or has enrolled them."""
    about = Q(subject_id=person.id) | Q(details__contains=f'"#{person.number}"') | Q(action=FILES_VIEWED)
    return (
        Entry.objects.filter(about, case_id=person.gallery_id, actor_id=user.pk).exists()
        or person.photos.filter(added_by=user).exists()
    )


def _look(user: User, person: Person) -> str:
    return f"gallery-look:{user.pk}:{person.pk}"
