"""A gallery's own log, for its managers."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from rest_framework import generics
from rest_framework.request import Request

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.galleries.views import managed_gallery
from frweb.workspace import log_api, log_views


class GalleryLogView(log_api.LogView):
    token_scopes = scopes.READ_GALLERIES

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        generics.GenericAPIView.initial(self, request, *args, **kwargs)
        self.log_id = managed_gallery(user_of(request), self.kwargs["pk"]).id


class GalleryLogList(GalleryLogView, log_api.LogList):
    pass


class GalleryLogCheck(GalleryLogView, log_api.LogCheck):
    pass


class GalleryLogExport(GalleryLogView, log_api.LogExport):
    pass


def gallery_log(request: HttpRequest, pk: UUID) -> HttpResponse:
    gallery = managed_gallery(user_of(request), pk)
    context = {"gallery": gallery, "export": reverse("api-gallery-log-export", args=[pk])}
    return render(request, "workspace/gallery_log.html", context | log_views.log_context(request, gallery.id))


urlpatterns = [
    path("galleries/<uuid:pk>/log/", gallery_log, name="gallery-log"),
    path("api/galleries/<uuid:pk>/log/", GalleryLogList.as_view(), name="api-gallery-log"),
    path("api/galleries/<uuid:pk>/log/check/", GalleryLogCheck.as_view(), name="api-gallery-log-check"),
    path("api/galleries/<uuid:pk>/log/export/", GalleryLogExport.as_view(), name="api-gallery-log-export"),
]
