import io
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.evidence import selectors, uploads
from frweb.evidence.api.exhibits import checked
from frweb.evidence.models import Upload
from frweb.evidence.serializers import ExhibitSerializer, OffsetSerializer, UploadSerializer
from frweb.files.api import OPAQUE


class UploadView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = UploadSerializer

    def get_queryset(self) -> QuerySet[Upload]:
        return selectors.uploads(user_of(self.request))


@extend_schema_view(
    get=extend_schema(
        summary="List your unfinished uploads to a case",
        tags=["uploads"],
        parameters=[OpenApiParameter("name", description="Only those of a file with this name.")],
    ),
    post=extend_schema(summary="Begin an upload in pieces", tags=["uploads"]),
)
class UploadList(WithinCase, UploadView, generics.ListCreateAPIView):
    def get_queryset(self) -> QuerySet[Upload]:
        unfinished = super().get_queryset().filter(case=self.case, exhibit=None)
        name = self.request.query_params.get("name")
        return unfinished.filter(name=name) if name else unfinished

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = uploads.begin(user_of(self.request), self.case, **serializer.validated_data)


@extend_schema_view(
    get=extend_schema(summary="See how much has arrived"), delete=extend_schema(summary="Give an upload up")
)
class UploadDetail(UploadView, generics.RetrieveDestroyAPIView):
    @extend_schema(
        summary="Send the next piece", request={OPAQUE: OpenApiTypes.BINARY}, parameters=[OffsetSerializer]
    )
    def put(self, request: Request, pk: UUID) -> Response:
        upload = self.get_object()
        offset = checked(OffsetSerializer, request.query_params)["offset"]
        length = int(request.headers.get("Content-Length") or 0)
        uploads.append(upload, offset, request.stream or io.BytesIO(), length)
        return Response(self.get_serializer(upload).data)

    def perform_destroy(self, instance: Upload) -> None:
        uploads.abandon(instance)


class UploadFinish(UploadView):
    @extend_schema(summary="Make the exhibit", request=None, responses={201: ExhibitSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        exhibit = uploads.finish(self.get_object())
        return Response(
            ExhibitSerializer(exhibit, context={"request": request}).data, status.HTTP_201_CREATED
        )
