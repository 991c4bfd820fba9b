"""Who has seen an enrolled person, and who may not. A gallery has a log of its own, under its id."""

import itertools
from collections.abc import Iterable
from uuid import UUID

from django.core.cache import cache

from frweb.accounts.models import User
from frweb.audit.models import Entry
from frweb.audit.services import record
from frweb.galleries.models import Concealment, Person

PEOPLE_VIEWED = "gallery.people.viewed"
_SAME_LOOK_SECONDS = 600


def saw(user: User, people: Iterable[Person], where: str) -> None:
    """Log that these names or photos were shown. `where` ends the sentence, as "in the list" does."""
    in_order = sorted(set(people), key=lambda person: (person.gallery_id, person.number))
    for gallery_id, run in itertools.groupby(in_order, lambda person: person.gallery_id):
        shown = list(run)
        only = shown[0] if len(shown) == 1 else None
        record(
            user,
            PEOPLE_VIEWED,
            gallery_id,
            only.id if only else None,
            f"Saw {only or f'{len(shown)} people'} {where}",
            numbers=[_number(person) for person in shown],
        )
        cache.set_many({_look(user, person): True for person in shown}, _SAME_LOOK_SECONDS)


def saw_picture(user: User, person: Person) -> None:
    """The pictures on a page that was just logged add no entry each."""
    if not cache.get(_look(user, person)):
        saw(user, [person], "in a photo")


def has_seen(user: User, person: Person) -> bool:
    """Whether the user has ever been shown the person's name or photo, or enrolled them."""
    looks = Entry.objects.filter(case_id=person.gallery_id, action=PEOPLE_VIEWED, actor_id=user.pk)
    is_logged = looks.filter(details__contains=f'"{_number(person)}"').exists()
    return is_logged or person.photos.filter(added_by=user).exists()


def conceal(person: Person, user: User, cause_id: UUID) -> None:
    """Keep the person from the user until `reveal(cause_id)`."""
    Concealment.objects.get_or_create(person=person, user=user, cause_id=cause_id)


def reveal(cause_id: UUID) -> None:
    Concealment.objects.filter(cause_id=cause_id).delete()


def _number(person: Person) -> str:
    return f"#{person.number}"


def _look(user: User, person: Person) -> str:
    return f"gallery-look:{user.pk}:{person.pk}"
