from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.serializers import CaseSerializer
from frweb.workspace import services


class SampleCase(APIView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Create a case that holds a public-domain portrait",
        request=None,
        responses={201: CaseSerializer},
    )
    def post(self, request: Request) -> Response:
        case = services.create_sample_case(user_of(request))
        return Response(CaseSerializer(case).data, status.HTTP_201_CREATED)
