from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.core.api import valid
from frweb.files import services as files
from frweb.files.api import FileView, send, send_upload
from frweb.files.models import StoredFile
from frweb.galleries import access_log, selectors, serializers, services
from frweb.galleries.api.galleries import WithinGallery
from frweb.galleries.models import Person, Photo
from recovery_engine.api.formats import decode_picture, encode_preview


@extend_schema(summary="List or search a gallery's people", parameters=[serializers.PeopleFilterSerializer])
class PersonList(WithinGallery):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.GalleryPersonSerializer

    @extend_schema(responses=serializers.GalleryPersonSerializer(many=True))
    def get(self, request: Request, pk: UUID) -> Response:
        filters = valid(serializers.PeopleFilterSerializer, request.query_params)
        rows = selectors.people_in(user_of(request), self.gallery, **filters)
        people = self.paginate_queryset(rows.prefetch_related("photos__added_by")) or []
        access_log.record_view(user_of(request), people, "in the list")
        return self.get_paginated_response(self.get_serializer(people, many=True).data)


@extend_schema(tags=["galleries"])
@extend_schema_view(
    delete=extend_schema(summary="Remove a person's name, photos and templates for good (managers only)")
)
class PersonDetail(generics.DestroyAPIView):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.GalleryPersonSerializer

    def get_queryset(self) -> QuerySet[Person]:
        return selectors.people(user_of(self.request)).prefetch_related("photos__added_by")

    @extend_schema(summary="Read an enrolled person, with their photos")
    def get(self, request: Request, pk: UUID) -> Response:
        person = self.get_object()
        access_log.record_opening(user_of(request), person)
        return Response(self.get_serializer(person).data)

    @extend_schema(
        summary="Change their name or reference (managers only)",
        request=serializers.GalleryPersonChangeSerializer,
    )
    def patch(self, request: Request, pk: UUID) -> Response:
        person = self.get_object()
        wanted = valid(serializers.GalleryPersonChangeSerializer, request.data)
        services.change_person(user_of(request), person, **wanted)
        return self.get(request, pk)

    def perform_destroy(self, instance: Person) -> None:
        services.remove_person(user_of(self.request), instance)


@extend_schema(tags=["galleries"])
@extend_schema_view(delete=extend_schema(summary="Remove a photo and its template for good (managers only)"))
class PhotoDetail(generics.DestroyAPIView):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.GalleryPhotoSerializer

    def get_queryset(self) -> QuerySet[Photo]:
        return selectors.photos(user_of(self.request))

    @extend_schema(
        summary="Change a photo's source (managers only)", request=serializers.GallerySourceSerializer
    )
    def patch(self, request: Request, pk: UUID) -> Response:
        photo = self.get_object()
        source = valid(serializers.GallerySourceSerializer, request.data)["source"]
        services.change_source(user_of(request), photo, source)
        return Response(self.get_serializer(photo).data)

    def perform_destroy(self, instance: Photo) -> None:
        services.remove_photo(user_of(self.request), instance)


def preview_of(original: StoredFile, page: int | None) -> HttpResponse:
    """Made on request: few are ever opened, and a stored one would add much to a gallery's size."""
    picture = decode_picture(files.read_verified(original).getvalue(), page)
    return HttpResponse(encode_preview(picture.pixels), content_type="image/jpeg")


class PhotoCrop(FileView):
    token_scopes = scopes.GALLERIES

    @extend_schema(summary="Get a JPEG of the enrolled head", tags=["galleries"])
    def get(self, request: Request, pk: UUID) -> FileResponse:
        photo = get_object_or_404(selectors.photos(user_of(request)), pk=pk)
        access_log.record_view(user_of(request), [photo.person], "in a photo")
        return send(photo.crop, "head.jpg")


class PhotoPreview(FileView):
    token_scopes = scopes.GALLERIES

    @extend_schema(summary="Get an upright JPEG of the whole photo", tags=["galleries"])
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        photo = get_object_or_404(selectors.photos(user_of(request)), pk=pk)
        access_log.record_download(user_of(request), photo, is_original=False)
        return preview_of(photo.original, photo.page)


class PhotoOriginal(FileView):
    token_scopes = scopes.GALLERIES

    @extend_schema(summary="Download the photo, byte for byte", tags=["galleries"])
    def get(self, request: Request, pk: UUID) -> FileResponse:
        photo = get_object_or_404(selectors.photos(user_of(request)), pk=pk)
        access_log.record_download(user_of(request), photo, is_original=True)
        return send_upload(photo.original, photo.file_name)
