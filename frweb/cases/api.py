from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases import retention, selectors, services
from frweb.cases.models import Case, Membership
from frweb.cases.serializers import (
    CaseChangeSerializer,
    CaseFilterSerializer,
    CaseSerializer,
    HoldReasonSerializer,
    MemberSerializer,
    RoleSerializer,
)
from frweb.core.api import valid


class CaseView(generics.GenericAPIView):
    serializer_class = CaseSerializer

    def get_queryset(self) -> QuerySet[Case]:
        return selectors.cases(user_of(self.request))


@extend_schema_view(
    get=extend_schema(summary="List or search your cases", parameters=[CaseFilterSerializer]),
    post=extend_schema(summary="Create a case that you own"),
)
class CaseList(CaseView, generics.ListCreateAPIView):
    token_scopes = scopes.CASES

    def get_queryset(self) -> QuerySet[Case]:
        filters = valid(CaseFilterSerializer, self.request.query_params)
        return selectors.search(user_of(self.request), **filters)

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = services.create_case(user_of(self.request), **serializer.validated_data)


@extend_schema_view(get=extend_schema(summary="Read a case"))
class CaseDetail(CaseView, generics.RetrieveAPIView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Change a case's details, or its status or retention date (owners only)",
        request=CaseChangeSerializer,
    )
    def patch(self, request: Request, pk: UUID) -> Response:
        user, case = user_of(request), self.get_object()
        wanted = valid(CaseChangeSerializer, request.data)
        seen = wanted.pop("seen", {})
        with transaction.atomic():
            if wanted.get("retain_until", case.retain_until) != case.retain_until:
                case = retention.set_date(user, case, wanted["retain_until"])
            if wanted.keys() != {"retain_until"}:
                wanted.pop("retain_until", None)
                case = services.change_case(user, case, wanted, seen)
        return Response(CaseSerializer(case).data)


class HoldPlacing(CaseView):
    token_scopes = scopes.NO_TOKEN

    @extend_schema(
        summary="Place a legal hold, which blocks all erasure (owners only)", request=HoldReasonSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        case, reason = self.get_object(), valid(HoldReasonSerializer, request.data)["reason"]
        return Response(CaseSerializer(retention.place_hold(user_of(request), case, reason)).data)


class HoldLifting(CaseView):
    token_scopes = scopes.NO_TOKEN

    @extend_schema(summary="Lift the legal hold (owners only)", request=HoldReasonSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        case, reason = self.get_object(), valid(HoldReasonSerializer, request.data)["reason"]
        return Response(CaseSerializer(retention.lift_hold(user_of(request), case, reason)).data)


class WithinCase(generics.GenericAPIView):
    # A view under /api/cases/{id}/. To anyone but a member, the case does not exist.

    case: Case

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        self.case = selectors.case_or_404(user_of(request), self.kwargs["pk"])


@extend_schema_view(
    get=extend_schema(summary="List a case's members"),
    post=extend_schema(summary="Add a member (owners only)"),
)
class MemberList(WithinCase, generics.ListCreateAPIView):
    token_scopes = scopes.SHARE
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return selectors.memberships(user_of(self.request)).filter(case=self.case)

    def perform_create(self, serializer: BaseSerializer) -> None:
        fields = serializer.validated_data
        user = user_of(self.request)
        serializer.instance = services.add_member(user, self.case, fields["user"]["username"], fields["role"])


@extend_schema(tags=["cases"])
@extend_schema_view(delete=extend_schema(summary="Remove a member (owners only)"))
class MemberDetail(generics.DestroyAPIView):
    token_scopes = scopes.SHARE
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return selectors.memberships(user_of(self.request))

    @extend_schema(summary="Change a member's role (owners only)", request=RoleSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        member = self.get_object()
        member = services.change_role(user_of(request), member, valid(RoleSerializer, request.data)["role"])
        return Response(MemberSerializer(member).data)

    def perform_destroy(self, instance: Membership) -> None:
        services.remove_member(user_of(self.request), instance)
