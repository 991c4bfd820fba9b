from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.log import log_response
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.accounts.services import require_administrator
from frweb.files.api import AnyAccept
from frweb.jobs.models import Job
from frweb.operations.monitoring import health, metrics, services


class CheckSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="database, broker, cache, storage or workers.")
    kind = serializers.CharField()
    problem = serializers.CharField(allow_blank=True, help_text="Empty if it works.")


class HealthSerializer(serializers.Serializer):
    status = serializers.ChoiceField(["ok", "failing"])
    checks = CheckSerializer(many=True)


@extend_schema(tags=["monitoring"])
class ForAdministrators(APIView):
    token_scopes = scopes.METRICS

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_administrator(user_of(request))


class Health(ForAdministrators):
    @extend_schema(
        summary="Check each service (administrators only)",
        responses={200: HealthSerializer, 503: OpenApiResponse(HealthSerializer, "A service is failing.")},
    )
    def get(self, request: Request) -> Response:
        checks = health.check_all()
        outcome = "failing" if any(check.problem for check in checks) else "ok"
        response = Response(HealthSerializer({"status": outcome, "checks": checks}).data)
        if outcome == "failing":
            response.status_code = status.HTTP_503_SERVICE_UNAVAILABLE
            # Or Django would log each such answer as a fault.
            log_response("A service is failing", response=response, level="info")
        return response


class Metrics(ForAdministrators):
    content_negotiation_class = AnyAccept

    @extend_schema(
        summary="Get the metrics for Prometheus (administrators only)",
        responses={(200, "text/plain"): OpenApiTypes.STR},
    )
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class CancelJob(ForAdministrators):
    @extend_schema(summary="Cancel anybody's job (administrators only)", request=None, responses={204: None})
    def post(self, request: Request, pk: UUID) -> Response:
        services.cancel(user_of(request), get_object_or_404(Job, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)
