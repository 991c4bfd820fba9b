"""Galleries made row by row, for tests that are not about enrolment."""

import io

import numpy as np
from PIL import Image

from frweb.files import services as files
from frweb.galleries import contents
from frweb.galleries.models import Access, Gallery, Photo, Role


def make_gallery(manager, *searchers, name="Known persons"):
    gallery = Gallery.objects.create(name=name, purpose="For tests", created_by=manager)
    Access.objects.create(gallery=gallery, user=manager, role=Role.MANAGER)
    for user in searchers:
        Access.objects.create(gallery=gallery, user=user, role=Role.SEARCHER)
    return gallery


def enrol(gallery, name, content, vector=(1, 0), key="test", person=None, box=(223, 119, 95)):
    """Returns the photo. The default box is the astronaut's face."""
    original, crop = files.write(content), files.write(content)
    original.save()
    crop.save()
    width, height = Image.open(io.BytesIO(content)).size
    with contents.changing(gallery.id) as locked:
        locked.template_key = key
        photo = Photo(
            person=person or contents.add_person(locked, name),
            name=f"{name}/1.jpg",
            source="A passport",
            original=original,
            crop=crop,
            width=width,
            height=height,
            added_by=gallery.created_by,
            **dict(zip(("x", "y", "size"), box, strict=True)),
        )
        contents.add_photo(locked, photo, key, np.asarray(vector))
    gallery.refresh_from_db()
    return photo
