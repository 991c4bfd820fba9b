"""Changes to a gallery, its access list and its people. `intake` brings people in."""

import contextlib
from collections.abc import Callable, Iterator
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import get_text_list

from frweb.accounts.models import User
from frweb.accounts.services import require_administrator
from frweb.audit.services import record
from frweb.cases.models import Case
from frweb.cases.retention import lock_holds
from frweb.cases.selectors import is_blind
from frweb.core.errors import ConflictError, RefusedError
from frweb.galleries import contents, selectors
from frweb.galleries.models import PURGE, Access, Gallery, Person, Photo, Role
from frweb.jobs import services as jobs

CLOSED_TO_A_VERIFIER = "Galleries are closed to you until your verification is signed or declined."

held_cases_of: list[Callable[[QuerySet[Photo]], QuerySet[Case]]] = []
"""An app above this one adds a function that finds the held cases which rest on given photos."""


def require_manager(user: User, gallery: Gallery) -> None:
    if not selectors.manages(user, gallery):
        raise PermissionDenied("Only a manager of the gallery can do that.")


@contextlib.contextmanager
def managing(user: User, gallery_id: UUID) -> Iterator[Gallery]:
    with contents.changing(gallery_id) as gallery:
        require_manager(user, gallery)
        yield gallery


def log(user: User | None, action: str, gallery: Gallery, text: str, **details: object) -> None:
    record(user, f"gallery.{action}", gallery.id, gallery.id, text, "", **details)


@transaction.atomic
def create_gallery(user: User, name: str, purpose: str) -> Gallery:
    if is_blind(user):
        raise PermissionDenied(CLOSED_TO_A_VERIFIER)
    gallery = Gallery.objects.create(name=name, purpose=purpose, created_by=user)
    Access.objects.create(gallery=gallery, user=user, role=Role.MANAGER)
    _log_for_the_site_too(user, "created", gallery, f"Created the gallery {name}", purpose=purpose)
    return gallery


def change_gallery(user: User, gallery_id: UUID, **wanted: str) -> None:
    with managing(user, gallery_id) as gallery:
        before = {field: getattr(gallery, field) for field in wanted}
        changes = {
            field: {"from": before[field], "to": to} for field, to in wanted.items() if to != before[field]
        }
        if changes:
            vars(gallery).update(wanted)
            text = f"Changed the {' and '.join(changes)} of the gallery {gallery}"
            _log_for_the_site_too(user, "changed", gallery, text, **changes)


def remove_gallery(user: User, gallery_id: UUID) -> None:
    """It is closed to everyone at once. A job then deletes its people, who may be many."""
    with managing(user, gallery_id) as gallery:
        _check_not_held(gallery.photos.all())
        gallery.removed_at = timezone.now()
        gallery.accesses.all().delete()
        gallery.enrolments.filter(cancelled_at=None).update(cancelled_at=gallery.removed_at)
        jobs.enqueue(PURGE, is_bulk=True, gallery=str(gallery.id))
        text = f"Removed the gallery {gallery}, with its {gallery.n_people:,} people"
        _log_for_the_site_too(user, "removed", gallery, text)


def resume_renewal(user: User, gallery_id: UUID) -> None:
    with managing(user, gallery_id) as gallery:
        contents.renew(gallery)
        log(user, "renewal.requested", gallery, "Asked for outdated templates to be made again")


def give_access(user: User, gallery_id: UUID, username: str, role: str) -> Access:
    with managing(user, gallery_id) as gallery:
        colleague = _active_user(username)
        access, created = Access.objects.get_or_create(
            gallery=gallery, user=colleague, defaults={"role": role}
        )
        if not created:
            raise RefusedError(f"{colleague} already has access. Change their role in the list instead.")
        _log_access(user, "given", access, f"Made {colleague} a {role}")
    return access


def change_access(user: User, access: Access, role: str) -> Access:
    with managing(user, access.gallery_id) as gallery:
        access = get_object_or_404(gallery.accesses, pk=access.pk)
        if role != access.role:
            _keep_a_manager(access)
            _log_access(user, "changed", access, f"Changed {access.user} from {access.role} to {role}")
            access.role = role
            access.save()
    return access


def end_access(user: User, access: Access) -> None:
    with managing(user, access.gallery_id):
        _keep_a_manager(access)
        _log_access(user, "ended", access, f"Ended the access of {access.user}")
        access.delete()


def appoint_manager(administrator: User, gallery_id: UUID, username: str) -> Access:
    """The one way into a gallery from outside, for when all its managers have been deactivated."""
    require_administrator(administrator)
    get_object_or_404(selectors.overseen(administrator), pk=gallery_id)
    with contents.changing(gallery_id) as gallery:
        if selectors.active_managers(gallery).exists():
            raise RefusedError("This gallery has a manager, who decides on access to it.")
        colleague = _active_user(username)
        access, _ = Access.objects.update_or_create(
            gallery=gallery, user=colleague, defaults={"role": Role.MANAGER}
        )
        text = f"Appointed {colleague} to manage the gallery {gallery}, which had no manager"
        for log_id in (gallery.id, None):
            record(administrator, "gallery.manager.appointed", log_id, colleague.id, text)
    return access


def change_person(user: User, person: Person, **wanted: str) -> None:
    with managing(user, person.gallery_id) as gallery:
        person = get_object_or_404(gallery.people, pk=person.pk)
        changed = [field for field, value in wanted.items() if value != getattr(person, field)]
        vars(person).update(wanted)
        if not person.label:
            raise RefusedError("A person needs a name or a reference.")
        others = gallery.people.filter(reference=person.reference).exclude(pk=person.pk)
        if person.reference and (other := others.first()):
            raise RefusedError(f"The reference {person.reference} is that of {other}.")
        if changed:
            person.save()
            _log_person(user, "person.changed", person, f"Changed the {' and '.join(changed)} of {person}")


def remove_person(user: User, person: Person) -> None:
    with managing(user, person.gallery_id) as gallery:
        person = get_object_or_404(gallery.people, pk=person.pk)
        _check_not_held(person.photos.all())
        hashes = list(person.photos.values_list("sha256", flat=True))
        _log_person(user, "person.removed", person, f"Removed {person}", photos=hashes)
        for enrolment in gallery.enrolments.filter(person=person, is_sorted=False, cancelled_at=None):
            enrolment.cancelled_at = timezone.now()
            contents.carry_on(enrolment)
        contents.remove_items(contents.unbound_items(person))
        contents.remove_people(gallery, [person])


def change_source(user: User, photo: Photo, source: str) -> None:
    with managing(user, photo.gallery_id):
        photo.source = source
        Photo.objects.filter(pk=photo.pk).update(source=source)
        _log_person(user, "photo.changed", photo.person, f"Changed the source of {photo} of {photo.person}")


def remove_photo(user: User, photo: Photo) -> None:
    with managing(user, photo.gallery_id) as gallery:
        person = photo.person
        if not person.photos.exclude(pk=photo.pk).exists():
            raise RefusedError("This is the person's only photo. Add another first, or remove the person.")
        _check_not_held(person.photos.filter(pk=photo.pk))
        _log_person(user, "photo.removed", person, f"Removed {photo} of {person}", sha256=photo.sha256)
        contents.remove_photos(gallery, person.photos.filter(pk=photo.pk))


def why_held(photos: QuerySet[Photo]) -> str:
    """It names no case, since a gallery's manager need not be a member."""
    holders = sorted({str(case.held_by) for find in held_cases_of for case in find(photos)})
    if not holders:
        return ""
    return (
        "A case under a legal hold has a lead or a comparison that rests on this. Nothing can be removed "
        f"until the hold is lifted. Ask {get_text_list([*holders], 'and')}, who placed it."
    )


def _check_not_held(photos: QuerySet[Photo]) -> None:
    lock_holds()
    if cause := why_held(photos):
        raise ConflictError(cause)


def _active_user(username: str) -> User:
    if colleague := User.objects.filter(username__iexact=username, is_active=True).first():
        return colleague
    raise RefusedError(f"There is no user named “{username}”. An administrator can add one.")


def _keep_a_manager(leaving: Access) -> None:
    if not selectors.active_managers(leaving.gallery).exclude(pk=leaving.pk).exists():
        raise RefusedError("A gallery needs a manager. Make someone else one first.")


def _log_for_the_site_too(user: User, action: str, gallery: Gallery, text: str, **details: object) -> None:
    for log_id in (gallery.id, None):
        record(user, f"gallery.{action}", log_id, gallery.id, text, "", **details)


def _log_access(user: User, action: str, access: Access, text: str) -> None:
    record(user, f"gallery.access.{action}", access.gallery_id, access.user_id, text)


def _log_person(user: User, action: str, person: Person, text: str, **details: object) -> None:
    record(user, f"gallery.{action}", person.gallery_id, person.id, text, "", **details)
