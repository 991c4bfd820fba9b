from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.serializers import Serializer

ROWS_PER_PAGE = 25


def page_of(
    rows: QuerySet | list[Any], request: HttpRequest, size: int = ROWS_PER_PAGE, count: int | None = None
) -> Page:
    """Give `count` where it is known, and there may be millions of rows to count."""
    paginator = Paginator(rows, size)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))


def filters_of(serializer: type[Serializer], request: HttpRequest) -> tuple[dict[str, Any], str]:
    """A page's filters, read as the API reads them; or none, and what is wrong with them."""
    form = serializer(data=request.GET)
    if form.is_valid():
        return dict(form.validated_data), ""
    causes = " ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items())
    return {}, f"The filters were not applied. {causes}"
