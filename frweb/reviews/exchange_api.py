import io
from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.annotations.selectors import annotatable_faces
from frweb.cases.api import WithinCase
from frweb.cases.selectors import case_or_404
from frweb.core.api import valid
from frweb.core.errors import RefusedError
from frweb.files.api import OPAQUE, FileView
from frweb.jobs.api import JobAction
from frweb.reviews import exporting, importing, selectors, serializers
from frweb.reviews.api import WithinFace
from frweb.reviews.models import Import

TAGS = ["import and export"]


def _kinds(known: Collection[str]) -> OpenApiParameter:
    return OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=list(known))


def _check(kind: str, known: Collection[str]) -> None:
    if kind not in known:
        raise RefusedError(f"The format must be one of {', '.join(known)}.")


class FaceExport(FileView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Export a face's annotation", parameters=[_kinds(exporting.FACE_FORMATS)], tags=TAGS
    )
    def get(self, request: Request, pk: UUID, kind: str) -> FileResponse:
        face = get_object_or_404(annotatable_faces(user_of(request)), pk=pk)
        _check(kind, exporting.FACE_FORMATS)
        name, content = exporting.export_face(user_of(request), face, kind)
        return FileResponse(io.BytesIO(content), filename=name, as_attachment=True, content_type=OPAQUE)


class CaseExport(FileView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Export a case's annotations with their photos, as a ZIP",
        parameters=[_kinds(exporting.CASE_FORMATS), serializers.CaseExportSerializer],
        tags=TAGS,
    )
    def get(self, request: Request, pk: UUID, kind: str) -> StreamingHttpResponse:
        case = case_or_404(user_of(request), pk)
        _check(kind, exporting.CASE_FORMATS)
        options = valid(serializers.CaseExportSerializer, request.query_params)
        name, pieces = exporting.export_case(user_of(request), case, kind, **options)
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(pieces, content_type=OPAQUE, headers=headers)


class FaceImport(WithinFace):
    token_scopes = scopes.CASES
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Import landmarks, a mask or both as a new revision of a face",
        request=serializers.FaceImportSerializer,
        responses=serializers.ImportReportSerializer,
        tags=TAGS,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        options = valid(serializers.FaceImportSerializer, request.data)
        upload = options.pop("file")
        return Response(
            importing.import_face(user_of(request), self.face, upload.name, upload.file, **options)
        )


class CaseImport(WithinCase):
    token_scopes = scopes.CASES
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Start to import a COCO or CVAT file of many faces (examiners)",
        request=serializers.UploadedAnnotationsSerializer,
        responses={202: serializers.ImportSerializer},
        tags=TAGS,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        upload = valid(serializers.UploadedAnnotationsSerializer, request.data)["file"]
        row = importing.start_import(user_of(request), self.case, upload.name, upload.file)
        return Response(serializers.ImportSerializer(row).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=TAGS)
class ImportView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = serializers.ImportSerializer

    def get_queryset(self) -> QuerySet[Import]:
        return selectors.imports(user_of(self.request))


@extend_schema(summary="Read an import of yours, with its report once it is done")
class ImportDetail(ImportView, generics.RetrieveAPIView):
    pass


@extend_schema(summary="Cancel an import of yours. The faces that are done stay", request=None)
class ImportCancel(JobAction, ImportView):
    service = staticmethod(importing.cancel_import)


@extend_schema(summary="Go on with a failed import of yours", request=None)
class ImportRetry(JobAction, ImportView):
    service = staticmethod(importing.retry_import)
