import random

import numpy as np
from django.utils import timezone

from frweb.audit.models import Chain
from frweb.core.searching import folded
from frweb.galleries import contents
from frweb.galleries.models import Item, Photo
from recovery_engine.matching.normalisation import N_TRAITS
from tests.benchmarks.seeding.copying import Copier
from tests.benchmarks.seeding.logs import Log

_FORENAMES = ("Ada", "Bram", "Chidi", "Dana", "Emil", "Farah", "Gus", "Hana", "Ivo", "Juno")
_SURNAMES = ("Collins", *(f"Surname{number}" for number in range(199)))


def add_people(copier: Copier, like: Photo, count: int) -> None:
    """One photo each, with all that an enrolment leaves: its item, and its entry in the gallery's log."""
    item, chance, now = Item.objects.filter(person=like.person)[0], random.Random(0), timezone.now()
    # A real template's numbers in another order are those of a stranger.
    vector, shuffler = np.frombuffer(like.template.vector, contents.VECTOR), np.random.default_rng(0)
    log = Log(copier, Chain.objects.get(case_id=like.gallery_id))
    with contents.changing(like.gallery_id) as gallery:
        digest = int(gallery.digest, 16)
        for number in range(gallery.last_number + 1, gallery.last_number + 1 + count):
            name, reference = f"{chance.choice(_FORENAMES)} {chance.choice(_SURNAMES)}", f"R{number:08}"
            names = {"name": name, "reference": reference}
            person = copier.add(
                like.person, number=number, search_text=folded(f"{name}\n{reference}"), **names
            )
            files = {"original_id": copier.link(like.original), "crop_id": copier.link(like.crop)}
            photo = copier.add(like, person_id=person, name=f"{name}/1.jpg", **files)
            copier.add(
                like.template,
                photo_id=photo,
                person_number=number,
                vector=np.r_[shuffler.permutation(vector[:-N_TRAITS]), vector[-N_TRAITS:]].tobytes(),
            )
            copier.add(item, person_id=person, path=f"{name}/1.jpg", group=person.hex * 2, **names)
            log.add(
                like.added_by, "gallery.photo.enrolled", person, f"Enrolled {like} of person {number}", now
            )
            digest += Photo(person_id=person, sha256=like.sha256).share_of_digest
        gallery.digest = f"{digest % 2**256:064x}"
        for total in ("last_number", "n_people", "n_photos", "revision"):
            setattr(gallery, total, getattr(gallery, total) + count)
        log.chain.save()
