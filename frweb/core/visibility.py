from django.db.models import Exists, OuterRef, QuerySet


def among(field: str, visible: QuerySet) -> Exists:
    """As `field__in=visible`, for which SQLite would first list every row that the user can see."""
    return Exists(visible.filter(pk=OuterRef(field)))
