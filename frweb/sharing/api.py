import io
from uuid import UUID

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.core.api import valid
from frweb.core.errors import RefusedError
from frweb.files.api import FileView
from frweb.recoveries.selectors import recoveries
from frweb.sharing import selectors, serializers, services, visits
from frweb.sharing.models import Link
from frweb.viewer.results import percent_of
from recovery_engine.api.errors import InputError
from recovery_engine.api.recovery import OBSERVED_FLOOR


@extend_schema(summary="List a case's share links", tags=["sharing"])
class LinkList(WithinCase, generics.ListAPIView):
    token_scopes = scopes.SHARE
    serializer_class = serializers.ShareLinkSerializer

    def get_queryset(self) -> QuerySet[Link]:
        return selectors.links(user_of(self.request)).filter(recovery__case=self.case)


@extend_schema(tags=["sharing"])
class NewLink(APIView):
    token_scopes = scopes.SHARE

    @extend_schema(
        summary="Make a link to this face for someone with no account",
        request=serializers.NewShareLinkSerializer,
        responses={201: serializers.MadeShareLinkSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        recovery = get_object_or_404(recoveries(user_of(request)), pk=pk)
        given = valid(serializers.NewShareLinkSerializer, request.data)
        link, path = services.create_link(user_of(request), recovery, **given)
        extra = {"url": request.build_absolute_uri(path), "is_local": not settings.PUBLIC_URL}
        return Response(serializers.ShareLinkSerializer(link).data | extra, status.HTTP_201_CREATED)


@extend_schema(tags=["sharing"])
@extend_schema_view(delete=extend_schema(summary="Revoke a link. Its record stays"))
class LinkDetail(generics.DestroyAPIView):
    token_scopes = scopes.SHARE
    serializer_class = serializers.ShareLinkSerializer

    def get_queryset(self) -> QuerySet[Link]:
        return selectors.links(user_of(self.request))

    def perform_destroy(self, instance: Link) -> None:
        services.revoke(user_of(self.request), instance)


def _visitor(request: Request) -> dict[str, str]:
    return {
        "address": get_adapter().get_client_ip(request),
        "browser": request.headers.get("User-Agent", "")[:300],
    }


@extend_schema(tags=["sharing"])
class ForOutsiders(APIView):
    # A login gives no rights here, and takes none away.

    token_scopes = scopes.SHARE
    authentication_classes = ()
    permission_classes = ()


class Admission(ForOutsiders):
    @extend_schema(
        summary="Open a link. It needs no account, and is logged",
        request=serializers.AdmissionSerializer,
        responses=serializers.SharedFaceSerializer,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        given = valid(serializers.AdmissionSerializer, request.data)
        link, bearer = visits.admit(pk, given["token"], given.get("password", ""), _visitor(request))
        observed = (link.recovery.summary or {})["observed_fraction"]
        facts = {
            "bearer": bearer,
            "expires_at": link.expires_at,
            "allows_download": link.allows_download,
            "observed_percent": percent_of(link.recovery.summary or {})["observed"],
            "is_mostly_average": observed < OBSERVED_FLOOR,
            "is_doubtful": link.recovery.is_doubtful,
        }
        return Response(serializers.SharedFaceSerializer(facts).data)


class SharedFile(FileView, ForOutsiders):
    @extend_schema(
        summary="Get face.glb, a still such as frontal.png, or the download reconstruction.glb",
        tags=["sharing"],
    )
    def get(self, request: Request, pk: UUID, name: str) -> FileResponse:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            content = visits.file_of(pk, bearer, name, _visitor(request))
        except (RefusedError, InputError) as error:  # their messages are for members
            raise NotFound("The face cannot be shown. Tell whoever sent the link.") from error
        return FileResponse(io.BytesIO(content), filename=name, as_attachment=name == visits.DOWNLOAD)
