from django.db.models import QuerySet

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.cases.selectors import cases
from frweb.evidence.models import Exhibit, ExhibitKind, Face


def exhibits(user: User) -> QuerySet[Exhibit]:
    visible = Exhibit.objects.filter(case__in=cases(user))
    return visible.select_related("original", "uploaded_by", "job").prefetch_related("faces")


def faces(user: User) -> QuerySet[Face]:
    return Face.objects.filter(exhibit__in=exhibits(user)).select_related("exhibit__case")


def photo_faces(user: User, case: Case) -> QuerySet[Face]:
    in_photos = faces(user).filter(exhibit__case=case, exhibit__kind=ExhibitKind.PHOTO)
    return in_photos.order_by("-exhibit__created_at", "number")
