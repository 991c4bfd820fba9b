"""The log of a case, for its members, and the log of the site, for administrators."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.audit import checking, exports, selectors, serializers, services
from frweb.audit.models import SITE, Entry
from frweb.cases.api import WithinCase
from frweb.cases.retention import erase_entry
from frweb.cases.selectors import case_or_404
from frweb.cases.services import require_owner, require_site_log_reader
from frweb.core.api import valid
from frweb.files.api import AnyAccept


@extend_schema(tags=["log"])
class LogView(generics.GenericAPIView):
    serializer_class = serializers.EntrySerializer
    log_id: UUID

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        if "pk" in self.kwargs:
            self.log_id = case_or_404(user_of(request), self.kwargs["pk"]).id
        else:
            require_site_log_reader(user_of(request))
            self.log_id = SITE


@extend_schema(summary="List the log, the newest first", parameters=[serializers.LogFilterSerializer])
class LogList(LogView, generics.ListAPIView):
    token_scopes = scopes.READ_CASES

    def get_queryset(self) -> QuerySet[Entry]:
        filters = valid(serializers.LogFilterSerializer, self.request.query_params)
        return selectors.entries(self.log_id, **filters)


class LogCheck(LogView):
    token_scopes = scopes.READ_CASES

    @extend_schema(
        summary="Check that no entry was edited, removed or reordered",
        parameters=[serializers.NotedHashSerializer],
        responses=serializers.VerdictSerializer,
    )
    def get(self, request: Request, pk: UUID | None = None) -> Response:
        noted = valid(serializers.NotedHashSerializer, request.query_params).get("sha256", "")
        return Response(serializers.VerdictSerializer(checking.check(self.log_id, noted)).data)


class LogExport(LogView):
    token_scopes = scopes.READ_CASES
    content_negotiation_class = AnyAccept

    @extend_schema(
        summary="Export the log, the oldest first. The export is itself logged",
        parameters=[serializers.LogExportSerializer],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: UUID | None = None) -> StreamingHttpResponse:
        filters = valid(serializers.LogExportSerializer, request.query_params)
        kind = filters.pop("type")
        text = f"Exported {'part of ' if filters else ''}the log as {kind.upper()}"
        last = services.record(user_of(request), "log.exported", self.log_id, text=text, filters=filters)
        rows = selectors.entries(self.log_id, **filters).filter(number__lte=last.number).order_by("number")
        lines, content_type = exports.FORMATS[kind]
        name = f"log-{pk or 'site'}-{last.at:%Y%m%d-%H%M%S}{'-filtered' if filters else ''}.{kind}"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(lines(rows.iterator()), content_type=content_type, headers=headers)


class LogErasure(WithinCase):
    token_scopes = scopes.READ_CASES

    @extend_schema(
        summary="Erase the personal text of one entry (owners only). The erasure is logged",
        tags=["log"],
        request=serializers.ErasureSerializer,
        responses=serializers.EntrySerializer,
    )
    def post(self, request: Request, pk: UUID, number: int) -> Response:
        require_owner(user_of(request), self.case)
        reason = valid(serializers.ErasureSerializer, request.data)["reason"]
        entry = erase_entry(user_of(request), self.case, number, reason)
        return Response(serializers.EntrySerializer(entry).data)
