from pathlib import PurePath
from typing import Any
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
from rest_framework.serializers import BaseSerializer, Serializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.cases.selectors import note_visit
from frweb.evidence import selectors, serializers, services
from frweb.evidence.journal import log, log_preview
from frweb.evidence.models import Exhibit
from frweb.evidence.serializers import ExhibitSerializer
from frweb.files.api import FileView, send, send_upload
from frweb.jobs.api import JobAction
from recovery_engine.api.formats import Correction


def checked(kind: type[Serializer], data: object, partial: bool = False) -> dict[str, Any]:
    serializer = kind(data=data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class ExhibitView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = ExhibitSerializer

    def get_queryset(self) -> QuerySet[Exhibit]:
        return selectors.exhibits_on_record(user_of(self.request))

    def show(self, exhibit: Exhibit) -> Response:
        return Response(self.get_serializer(exhibit).data)


@extend_schema_view(
    get=extend_schema(
        summary="List a case's evidence", tags=["exhibits"], parameters=[serializers.ExhibitFilter]
    ),
    post=extend_schema(summary="Add a photo, a 3D scan or a short video in one request", tags=["exhibits"]),
)
class ExhibitList(WithinCase, ExhibitView, generics.ListCreateAPIView):
    parser_classes = (MultiPartParser,)

    def get_queryset(self) -> QuerySet[Exhibit]:
        wanted = checked(serializers.ExhibitFilter, self.request.query_params)
        return selectors.filtered(user_of(self.request), self.case, wanted)

    def perform_create(self, serializer: BaseSerializer) -> None:
        fields = serializer.validated_data
        serializer.instance = services.add_exhibit(
            user_of(self.request), self.case, fields["file"].name, **fields
        )


@extend_schema_view(get=extend_schema(summary="Read an exhibit's record, with its faces"))
class ExhibitDetail(ExhibitView, generics.RetrieveAPIView):
    def get_object(self) -> Exhibit:
        exhibit = super().get_object()
        note_visit(user_of(self.request), exhibit.case_id)
        return exhibit

    @extend_schema(summary="Change its status, source or receipt", request=serializers.AmendmentSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        exhibit = self.get_object()
        changes = checked(serializers.AmendmentSerializer, request.data, partial=True)
        services.amend_intake(user_of(request), exhibit, **changes)
        return self.show(exhibit)


@extend_schema(summary="Search for faces, or index a video, again after a failure", request=None)
class ExhibitRetry(JobAction, ExhibitView):
    service = staticmethod(services.retry_search)


@extend_schema(summary="Cancel the search for faces, or the indexing of a video", request=None)
class ExhibitCancel(JobAction, ExhibitView):
    service = staticmethod(services.cancel_search)


class Withdrawal(ExhibitView):
    @extend_schema(summary="Take it out of use, for a reason", request=serializers.WithdrawalSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        exhibit = self.get_object()
        services.withdraw(
            user_of(request), exhibit, **checked(serializers.WithdrawalSerializer, request.data)
        )
        return self.show(exhibit)


class Correcting(ExhibitView):
    @extend_schema(
        summary="Deinterlace, stretch or turn the original. A photo becomes a new exhibit",
        request=serializers.CorrectionSerializer,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        exhibit = self.get_object()
        correction = Correction(**checked(serializers.CorrectionSerializer, request.data))
        return self.show(services.correct(user_of(request), exhibit, correction))


class ExhibitFile(FileView):
    token_scopes = scopes.CASES

    def exhibit(self) -> Exhibit:
        rows = selectors.exhibits_on_record(user_of(self.request)).prefetch_related(None)
        return get_object_or_404(rows, pk=self.kwargs["pk"])


class Original(ExhibitFile):
    @extend_schema(summary="Download the original, byte for byte")
    def get(self, request: Request, pk: UUID) -> FileResponse:
        exhibit = self.exhibit()
        text = f"Downloaded the original of {exhibit}"
        log(user_of(request), "exhibit.downloaded", exhibit, text, sha256=exhibit.original.sha256)
        return send_upload(exhibit.original, exhibit.name)


class Corrected(ExhibitFile):
    @extend_schema(summary="Download the corrected picture, as a PNG")
    def get(self, request: Request, pk: UUID) -> FileResponse:
        exhibit = self.exhibit()
        if exhibit.corrected is None:
            raise NotFound("This exhibit has no corrected picture.")
        text = f"Downloaded the corrected picture of {exhibit}"
        log(user_of(request), "exhibit.downloaded", exhibit, text, sha256=exhibit.corrected.sha256)
        return send_upload(exhibit.corrected, f"{PurePath(exhibit.name).stem} corrected.png")


class Preview(ExhibitFile):
    @extend_schema(summary="Get a JPEG of the corrected photo, a video's first frame, or a scan's render")
    def get(self, request: Request, pk: UUID) -> FileResponse:
        exhibit = self.exhibit()
        if exhibit.preview is None:
            raise NotFound("This scan has not been rendered.")
        log_preview(user_of(request), exhibit)
        return send(exhibit.preview, "preview.jpg")
