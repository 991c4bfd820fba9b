import csv
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.core.api import valid
from frweb.core.spreadsheets import as_text
from frweb.files.api import OPAQUE, FileView
from frweb.galleries import access_log, intake, selectors, serializers, services
from frweb.galleries.api.galleries import WithinGallery
from frweb.galleries.api.people import preview_of
from frweb.galleries.models import Enrolment, Item, Outcome


def managed_enrolment(request: Request, pk: UUID) -> Enrolment:
    enrolment = get_object_or_404(selectors.enrolments(user_of(request)), pk=pk)
    services.require_manager(user_of(request), enrolment.gallery)
    return enrolment


def _managed_item(request: Request, pk: UUID) -> Item:
    item = get_object_or_404(selectors.items(user_of(request)), pk=pk)
    services.require_manager(user_of(request), item.enrolment.gallery)
    return item


def _reply(request: Request, pk: UUID, code: int = status.HTTP_200_OK) -> Response:
    counted = selectors.counted(selectors.enrolments(user_of(request)))
    return Response(serializers.EnrolmentSerializer(counted.get(pk=pk)).data, code)


@extend_schema(tags=["enrolments"])
@extend_schema_view(get=extend_schema(summary="List a gallery's enrolments (managers only)"))
class EnrolmentList(WithinGallery, generics.ListAPIView):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.EnrolmentSerializer

    def get_queryset(self) -> QuerySet[Enrolment]:
        services.require_manager(user_of(self.request), self.gallery)
        return selectors.counted(selectors.enrolments(user_of(self.request)).filter(gallery=self.gallery))

    @extend_schema(
        summary="Begin an enrolment. Then send its files, and start it",
        request=serializers.NewEnrolmentSerializer,
        responses={201: serializers.EnrolmentSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        given = valid(serializers.NewEnrolmentSerializer, request.data)
        return _reply(request, intake.begin(user_of(request), pk, **given).id, status.HTTP_201_CREATED)


class EnrolmentView(generics.GenericAPIView):
    # A view under /api/enrolments/{id}/, for the gallery's managers.

    token_scopes = scopes.GALLERIES
    serializer_class = serializers.EnrolmentSerializer
    enrolment: Enrolment

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        self.enrolment = managed_enrolment(request, self.kwargs["pk"])


class EnrolmentDetail(EnrolmentView):
    @extend_schema(summary="Read an enrolment's progress")
    def get(self, request: Request, pk: UUID) -> Response:
        return _reply(request, pk)

    @extend_schema(summary="Delete its list of files. Those who were enrolled stay")
    def delete(self, request: Request, pk: UUID) -> Response:
        intake.forget(user_of(request), self.enrolment)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Files(EnrolmentView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Send up to 100 photos. One that is sent twice counts once",
        request=serializers.EnrolmentFilesSerializer,
        responses={204: None},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        given = valid(serializers.EnrolmentFilesSerializer, request.data)
        sent = given.get("file", [])
        pairs = list(zip(given.get("path") or [file.name for file in sent], sent, strict=True))
        for path, file in pairs + [(path, None) for path in given.get("too_large", [])]:
            intake.add_file(user_of(request), self.enrolment, path, file)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Archive(EnrolmentView):
    @extend_schema(
        summary="Send a ZIP, whole or in pieces of up to 100 MB",
        request={OPAQUE: OpenApiTypes.BINARY},
        parameters=[serializers.PieceOffsetSerializer],
        responses={204: None},
    )
    def put(self, request: Request, pk: UUID) -> Response:
        offset = valid(serializers.PieceOffsetSerializer, request.query_params)["offset"]
        content = request.stream.read() if request.stream else b""
        intake.add_piece(user_of(request), self.enrolment, offset, content)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Table(EnrolmentView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Send or replace the CSV table of names",
        request=serializers.EnrolmentFileSerializer,
        responses={204: None},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        file = valid(serializers.EnrolmentFileSerializer, request.data)["file"]
        intake.set_table(user_of(request), self.enrolment, file)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Names(EnrolmentView):
    @extend_schema(
        summary="Check its files and its table, and list whom it would enrol",
        request=None,
        responses=serializers.EnrolmentPreviewSerializer,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        return Response(intake.preview(user_of(request), self.enrolment))


class Start(EnrolmentView):
    @extend_schema(summary="Start it, once all its files are sent", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        intake.start(user_of(request), self.enrolment)
        return _reply(request, pk)


class Cancel(EnrolmentView):
    @extend_schema(summary="Stop it. Those who are enrolled by then stay", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        intake.cancel(user_of(request), self.enrolment)
        return _reply(request, pk)


class Resume(EnrolmentView):
    @extend_schema(summary="Go on after a failure", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        intake.resume(user_of(request), self.enrolment)
        return _reply(request, pk)


class CentralFaces(EnrolmentView):
    @extend_schema(summary="Enrol the most central large face of every photo that is held", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        intake.choose_central_faces(user_of(request), self.enrolment)
        return _reply(request, pk)


@extend_schema_view(
    get=extend_schema(
        summary="List its files and what became of each", parameters=[serializers.ItemFilterSerializer]
    )
)
class ItemList(EnrolmentView, generics.ListAPIView):
    serializer_class = serializers.EnrolmentItemSerializer  # type: ignore[assignment]

    def get_queryset(self) -> QuerySet[Item]:
        filters = valid(serializers.ItemFilterSerializer, self.request.query_params)
        access_log.record_file_list(user_of(self.request), self.enrolment)
        return self.enrolment.items.filter(**filters)


class Rejects(FileView):
    token_scopes = scopes.GALLERIES

    @extend_schema(summary="Download its rejects and their causes as CSV")
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        enrolment = managed_enrolment(request, pk)
        access_log.record_file_list(user_of(request), enrolment)
        services.log(
            user_of(request), "rejects.downloaded", enrolment.gallery, "Downloaded a list of rejects"
        )
        headers = {"Content-Disposition": content_disposition_header(True, "rejects.csv")}
        # Without the mark, Excel misreads accents.
        reply = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8", headers=headers)
        rejects = enrolment.items.filter(outcome=Outcome.REJECTED).values_list("path", "cause")
        writer = csv.writer(reply, quoting=csv.QUOTE_ALL)
        writer.writerow(["file", "cause"])
        writer.writerows(map(as_text, row) for row in rejects.iterator())
        return reply


class FaceChoice(generics.GenericAPIView):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.FaceChoiceSerializer

    @extend_schema(
        summary="Say which face of a held photo is the person's", tags=["enrolments"], responses={204: None}
    )
    def post(self, request: Request, pk: UUID) -> Response:
        item = _managed_item(request, pk)
        intake.choose_face(
            user_of(request), item, valid(serializers.FaceChoiceSerializer, request.data)["face"]
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


class ItemFile(generics.GenericAPIView):
    token_scopes = scopes.GALLERIES
    serializer_class = serializers.EnrolmentFileSerializer
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Give a reject another photo of its person", tags=["enrolments"], responses={204: None}
    )
    def post(self, request: Request, pk: UUID) -> Response:
        item = _managed_item(request, pk)
        file = valid(serializers.EnrolmentFileSerializer, request.data)["file"]
        intake.replace_file(user_of(request), item, file.name, file)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ItemPreview(FileView):
    token_scopes = scopes.GALLERIES

    @extend_schema(summary="Get an upright JPEG of a held photo", tags=["enrolments"])
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        item = _managed_item(request, pk)
        if item.file is None:
            raise Http404
        access_log.record_file_list(user_of(request), item.enrolment)
        return preview_of(item.file, None)
