from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.evidence import selectors, services
from frweb.evidence.models import Exhibit
from frweb.evidence.serializers import ExhibitSerializer
from frweb.files.api import FileView, send, send_upload


class ExhibitView(generics.GenericAPIView):
    serializer_class = ExhibitSerializer

    def get_queryset(self) -> QuerySet[Exhibit]:
        return selectors.exhibits_on_record(user_of(self.request))


@extend_schema_view(
    get=extend_schema(summary="List a case's photos and scans", tags=["exhibits"]),
    post=extend_schema(summary="Add a photo or a 3D scan, and start the search for faces", tags=["exhibits"]),
)
class ExhibitList(WithinCase, ExhibitView, generics.ListCreateAPIView):
    parser_classes = (MultiPartParser,)

    def get_queryset(self) -> QuerySet[Exhibit]:
        return super().get_queryset().filter(case=self.case)

    def perform_create(self, serializer: BaseSerializer) -> None:
        upload = serializer.validated_data["file"]
        serializer.instance = services.add_exhibit(user_of(self.request), self.case, upload.name, upload.file)


@extend_schema(summary="Read an exhibit's record, with its faces")
class ExhibitDetail(ExhibitView, generics.RetrieveAPIView):
    pass


class ExhibitRetry(ExhibitView):
    @extend_schema(summary="Search for faces again, after a failure", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        exhibit = self.get_object()
        services.retry_search(user_of(request), exhibit)
        return Response(self.get_serializer(exhibit).data)


class Original(FileView):
    @extend_schema(summary="Download the original, byte for byte")
    def get(self, request: Request, pk: UUID) -> FileResponse:
        exhibit = get_object_or_404(selectors.exhibits_on_record(user_of(request)), pk=pk)
        return send_upload(exhibit.original, exhibit.name)


class Preview(FileView):
    @extend_schema(summary="Get an upright JPEG of the photo, or a scan's frontal render")
    def get(self, request: Request, pk: UUID) -> FileResponse:
        exhibit = get_object_or_404(selectors.exhibits_on_record(user_of(request)), pk=pk)
        if exhibit.preview is None:
            raise NotFound("This scan has not been rendered.")
        return send(exhibit.preview, "preview.jpg")


class Crop(FileView):
    @extend_schema(summary="Get a JPEG of the head around a face, for display", tags=["exhibits"])
    def get(self, request: Request, pk: UUID) -> FileResponse:
        return send(get_object_or_404(selectors.faces_on_record(user_of(request)), pk=pk).crop, "face.jpg")
