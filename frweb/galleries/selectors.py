from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404

from frweb.accounts.models import User
from frweb.cases.selectors import is_blind
from frweb.core.searching import folded
from frweb.galleries import state
from frweb.galleries.models import Access, Enrolment, Gallery, Item, Outcome, Person, Photo, Role


def galleries(user: User) -> QuerySet[Gallery]:
    """The one rule of visibility: those that the user may search, each with `own_role`."""
    own = Access.objects.filter(gallery=OuterRef("pk"), user=user)
    return Gallery.objects.filter(pk__in=_own(user)).annotate(own_role=Subquery(own.values("role")))


def gallery_or_404(user: User, gallery_id: UUID) -> Gallery:
    return get_object_or_404(galleries(user), pk=gallery_id)


def manages(user: User, gallery: Gallery) -> bool:
    return _accesses_in_force(user).filter(gallery=gallery, role=Role.MANAGER).exists()


def active_managers(gallery: Gallery) -> QuerySet[Access]:
    return gallery.accesses.filter(role=Role.MANAGER, user__is_active=True)


def has_manager() -> Exists:
    """Of the gallery of the outer query."""
    return Exists(Access.objects.filter(gallery=OuterRef("pk"), role=Role.MANAGER, user__is_active=True))


def overseen(administrator: User) -> QuerySet[Gallery]:
    """Every gallery of the organisation, with `has_manager`. It opens none of their people."""
    may_see = administrator.is_superuser and not is_blind(administrator)
    rows = Gallery.objects.filter(removed_at=None) if may_see else Gallery.objects.none()
    rows = rows.annotate(has_manager=has_manager()).prefetch_related("accesses__user")
    return rows.order_by("has_manager", "name", "created_at")


def accesses(user: User) -> QuerySet[Access]:
    return Access.objects.filter(gallery__in=_own(user)).select_related("user", "gallery")


def outsiders(gallery: Gallery) -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(pk__in=gallery.accesses.values("user"))


def people(user: User) -> QuerySet[Person]:
    """Whoever shows their names or photos must tell `looking.saw`."""
    return Person.objects.filter(gallery__in=_own(user))


def people_in(user: User, gallery: Gallery, q: str = "", unusable: bool = False) -> QuerySet[Person]:
    """Each with `n_photos` and `first_photo`, an id. `q` is words of the name or reference, or "#12"."""
    own = Photo.objects.filter(person=OuterRef("pk"))
    counted = own.order_by().values("person").annotate(n=Count("pk")).values("n")
    rows = people(user).filter(gallery=gallery)
    if unusable:
        rows = rows.filter(pk__in=state.unusable(gallery).values("photo__person"))
    for word in folded(q).split():
        is_number = word.startswith("#") and word[1:].isdecimal() and len(word) < 16
        rows = rows.filter(Q(search_text__contains=word) | (Q(number=int(word[1:])) if is_number else Q()))
    return rows.annotate(n_photos=Coalesce(Subquery(counted), 0), first_photo=Subquery(own.values("pk")[:1]))


def photos(user: User) -> QuerySet[Photo]:
    rows = Photo.objects.filter(gallery__in=_own(user))
    return rows.select_related("person", "original", "crop", "added_by")


def enrolments(user: User) -> QuerySet[Enrolment]:
    """Only a manager may read one. To a searcher it is forbidden, and not unknown."""
    return Enrolment.objects.filter(gallery__in=_own(user)).select_related("gallery", "job", "created_by")


def counted(rows: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    """Each with a count of its items for each outcome, such as `n_held`."""
    own = Item.objects.filter(enrolment=OuterRef("pk")).order_by().values("enrolment")
    counts = {
        f"n_{outcome}": Coalesce(Subquery(own.filter(outcome=outcome).annotate(n=Count("pk")).values("n")), 0)
        for outcome in Outcome.values
    }
    return rows.annotate(**counts)


def items(user: User) -> QuerySet[Item]:
    rows = Item.objects.filter(enrolment__gallery__in=_own(user))
    return rows.select_related("enrolment__gallery", "file")


def _accesses_in_force(user: User) -> QuerySet[Access]:
    """A blind verifier could find the name in any gallery, so has none meanwhile."""
    return Access.objects.filter(user=user, user__blindings=None)


def _own(user: User) -> QuerySet:
    return _accesses_in_force(user).values("gallery")
