from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from frweb.accounts.authentication import user_of
from frweb.core.paging import page_of
from frweb.notifications import selectors, services


def notifications_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    page = page_of(selectors.notifications(user), request)
    context = {"page": page, "has_unread": selectors.unread(user).exists()}
    return render(request, "notifications/notifications.html", context)


def follow(request: HttpRequest, pk: UUID) -> HttpResponse:
    notification = get_object_or_404(selectors.notifications(user_of(request)), pk=pk)
    services.mark(notification)
    return redirect(notification.url)
