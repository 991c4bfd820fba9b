from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.audit.serializers import EntrySerializer
from frweb.cases import retention
from frweb.cases.models import Case
from frweb.core.api import valid
from frweb.operations.erasure import cases, enrolled, persons, selectors, serializers
from frweb.operations.erasure.serializers import ErasurePlanSerializer


@extend_schema(tags=["erasure"])
class CaseErasure(APIView):
    token_scopes = scopes.NO_TOKEN

    @extend_schema(
        summary="List what erasing a case would take (owners only)", responses=ErasurePlanSerializer
    )
    def get(self, request: Request, pk: UUID) -> Response:
        return Response(ErasurePlanSerializer(cases.plan(selectors.owned_case(user_of(request), pk))).data)

    @extend_schema(
        summary="Erase a case for good (owners only). The answer is the entry that stays",
        request=serializers.CaseErasureSerializer,
        responses={202: EntrySerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        case = selectors.owned_case(user := user_of(request), pk)
        entry = cases.erase(user, case, **valid(serializers.CaseErasureSerializer, request.data))
        return Response(EntrySerializer(entry).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=["erasure"])
class FaceErasure(APIView):
    token_scopes = scopes.NO_TOKEN

    @extend_schema(
        summary="List what erasing this face's person would take (owners only)",
        parameters=[serializers.ErasureExtentSerializer],
        responses=ErasurePlanSerializer,
    )
    def get(self, request: Request, pk: UUID) -> Response:
        face = selectors.owned_face(user_of(request), pk)
        extent = valid(serializers.ErasureExtentSerializer, request.query_params)
        return Response(ErasurePlanSerializer(persons.plan(face, **extent)).data)

    @extend_schema(
        summary="Erase this face, and all confirmed as the same person, from its case (owners only)",
        request=serializers.FaceErasureSerializer,
        responses={202: ErasurePlanSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        face = selectors.owned_face(user := user_of(request), pk)
        done = persons.erase(user, face, **valid(serializers.FaceErasureSerializer, request.data))
        return Response(ErasurePlanSerializer(done).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=["erasure"])
class EnrolledErasure(APIView):
    token_scopes = scopes.NO_TOKEN

    @extend_schema(
        summary="List what erasing an enrolled person would take (managers only)",
        responses=ErasurePlanSerializer,
    )
    def get(self, request: Request, pk: UUID) -> Response:
        person = selectors.managed_person(user := user_of(request), pk)
        return Response(ErasurePlanSerializer(enrolled.plan(user, person)).data)

    @extend_schema(
        summary="Erase an enrolled person from their gallery and from cases (managers only)",
        request=serializers.EnrolledErasureSerializer,
        responses={202: ErasurePlanSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        person = selectors.managed_person(user := user_of(request), pk)
        done = enrolled.erase(user, person, **valid(serializers.EnrolledErasureSerializer, request.data))
        return Response(ErasurePlanSerializer(done).data, status.HTTP_202_ACCEPTED)


@extend_schema(tags=["erasure"])
class OverdueView(generics.GenericAPIView):
    token_scopes = scopes.NO_TOKEN
    serializer_class = serializers.OverdueCaseSerializer

    def get_queryset(self) -> QuerySet[Case]:
        return selectors.overdue(user_of(self.request))


@extend_schema(summary="List all cases that are past their retention date (administrators only)")
class OverdueList(OverdueView, generics.ListAPIView):
    pass


class OverdueExtension(OverdueView):
    @extend_schema(
        summary="Keep such a case longer (administrators only)",
        request=serializers.ExtensionSerializer,
        responses={204: None},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        case = self.get_object()
        retention.extend(
            user_of(request), case, valid(serializers.ExtensionSerializer, request.data)["retain_until"]
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


class OverdueErasure(OverdueView):
    @extend_schema(
        summary="Erase such a case, if it has no active owner (administrators only)",
        request=serializers.OwnerlessErasureSerializer,
        responses={202: EntrySerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        case = self.get_object()
        asked = valid(serializers.OwnerlessErasureSerializer, request.data)
        entry = cases.erase_ownerless(user_of(request), case, **asked)
        return Response(EntrySerializer(entry).data, status.HTTP_202_ACCEPTED)
