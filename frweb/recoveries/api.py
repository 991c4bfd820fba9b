from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.evidence.selectors import faces
from frweb.files.api import FileView, send
from frweb.recoveries import selectors, services
from frweb.recoveries.models import Recovery
from frweb.recoveries.serializers import RecoverySerializer


@extend_schema(tags=["recoveries"])
class RecoveryView(generics.GenericAPIView):
    serializer_class = RecoverySerializer

    def get_queryset(self) -> QuerySet[Recovery]:
        return selectors.recoveries(user_of(self.request)).prefetch_related("outputs__file")


@extend_schema(summary="List a case's recoveries")
class RecoveryList(WithinCase, RecoveryView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Recovery]:
        return super().get_queryset().filter(case=self.case)


class RecoveryStart(RecoveryView):
    @extend_schema(summary="Recover a face in 3D", request=None, responses={202: RecoverySerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        user = user_of(request)
        recovery = services.start_recovery(user, get_object_or_404(faces(user), pk=pk))
        return Response(self.get_serializer(recovery).data, status.HTTP_202_ACCEPTED)


@extend_schema(summary="Read a recovery: its stage, and then its measurements and files")
class RecoveryDetail(RecoveryView, generics.RetrieveAPIView):
    pass


class RecoveryRetry(RecoveryView):
    @extend_schema(summary="Run a failed recovery again", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        recovery = self.get_object()
        services.retry_recovery(user_of(request), recovery)
        return Response(self.get_serializer(recovery).data)


class RecoveryFile(FileView):
    @extend_schema(summary="Download one of a recovery's files, such as face.glb")
    def get(self, request: Request, pk: UUID, name: str) -> FileResponse:
        output = get_object_or_404(selectors.outputs(user_of(request)), recovery=pk, name=name)
        return send(output.file, output.name)
