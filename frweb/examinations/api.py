from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.cases.selectors import is_blind
from frweb.core.api import valid
from frweb.examinations import selectors, serializers, services, verifying
from frweb.examinations.models import Examination, Verification


@extend_schema(tags=["examinations"])
class ExaminationView(generics.GenericAPIView):
    token_scopes = scopes.EXAMINE
    serializer_class = serializers.ExaminationSerializer

    def get_queryset(self) -> QuerySet[Examination]:
        return selectors.examinations(user_of(self.request))

    def show(self, examination: Examination, code: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(examination).data, code)


@extend_schema(tags=["examinations"])
@extend_schema_view(get=extend_schema(summary="List a case's examinations, the newest first"))
class ExaminationList(WithinCase, ExaminationView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Examination]:
        return super().get_queryset().filter(case=self.case)

    @extend_schema(
        summary="Start an examination of two faces, or supersede a signed one",
        description="If you have a draft of the same two faces, that is given, with status 200.",
        request=serializers.StartSerializer,
        responses=dict.fromkeys((200, 201), serializers.ExaminationSerializer),
    )
    def post(self, request: Request, pk: UUID) -> Response:
        form = serializers.StartSerializer(data=request.data, context={"request": request})
        form.is_valid(raise_exception=True)
        examination, is_new = services.start(user_of(request), self.case, **form.validated_data)
        return self.show(examination, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)


class ExaminationDetail(ExaminationView):
    @extend_schema(summary="Read an examination, with its verifications")
    def get(self, request: Request, pk: UUID) -> Response:
        examination = self.get_object()
        services.log_view(user_of(request), examination)
        return self.show(examination)

    @extend_schema(summary="Save work on your own draft", request=serializers.ExaminationChangeSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        examination = self.get_object()
        changes = valid(serializers.ExaminationChangeSerializer, request.data)
        services.save(user_of(request), examination, changes.pop("version"), changes)
        return self.show(examination)


class Signing(ExaminationView):
    @extend_schema(summary="Sign your own draft, which freezes it", request=serializers.VersionSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        examination = self.get_object()
        services.sign(user_of(request), examination, **valid(serializers.VersionSerializer, request.data))
        return self.show(examination)


class Abandoning(ExaminationView):
    @extend_schema(summary="Abandon a draft. It stays on record", request=serializers.EndingSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        examination = self.get_object()
        services.abandon(user_of(request), examination, **valid(serializers.EndingSerializer, request.data))
        return self.show(examination)


class Exposure(ExaminationView):
    @extend_schema(
        summary="Learn whether a colleague could verify blind",
        parameters=[serializers.VerifierSerializer],
        responses=serializers.ExposureSerializer,
    )
    def get(self, request: Request, pk: UUID) -> Response:
        examination = self.get_object()
        name = valid(serializers.VerifierSerializer, request.query_params)["verifier"]
        _, seen = verifying.check_verifier(user_of(request), examination, name)
        return Response({"is_blind": not seen, "exposure": seen})


class Assigning(ExaminationView):
    @extend_schema(
        summary="Assign a verifier. The case is hidden from them until their opinion is in",
        request=serializers.VerifierChoiceSerializer,
        responses={201: serializers.VerificationSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        examination, given = self.get_object(), valid(serializers.VerifierChoiceSerializer, request.data)
        verification = verifying.assign(user_of(request), examination, given.pop("verifier"), **given)
        return Response(serializers.VerificationSerializer(verification).data, status.HTTP_201_CREATED)


class Withdrawing(generics.GenericAPIView):
    token_scopes = scopes.EXAMINE
    serializer_class = serializers.VerificationSerializer

    def get_queryset(self) -> QuerySet[Verification]:
        return selectors.verifications(user_of(self.request))

    @extend_schema(
        summary="Withdraw an assignment. It stays on record",
        tags=["examinations"],
        request=serializers.EndingSerializer,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        verification = self.get_object()
        verifying.withdraw(
            user_of(request), verification, **valid(serializers.EndingSerializer, request.data)
        )
        return Response(self.get_serializer(verification).data)


class VerifierView(generics.GenericAPIView):
    token_scopes = scopes.EXAMINE
    serializer_class = serializers.OwnVerificationSerializer

    def get_queryset(self) -> QuerySet[Verification]:
        return selectors.assignments(user_of(self.request))

    def get_serializer_context(self) -> dict[str, Any]:
        user = self.request.user if self.request else None  # there is none while the schema is made
        return {"is_blind": not (user and user.is_authenticated) or is_blind(user_of(self.request))}


@extend_schema(summary="List the verifications that were assigned to you, the newest first")
class VerificationList(VerifierView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Verification]:
        return super().get_queryset().order_by("-created_at")


class VerificationDetail(VerifierView):
    @extend_schema(summary="Read your own verification")
    def get(self, request: Request, pk: UUID) -> Response:
        verification = self.get_object()
        verifying.log_view(verification)
        return Response(self.get_serializer(verification).data)

    @extend_schema(summary="Save work on your verification", request=serializers.OpinionChangeSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        verification, changes = self.get_object(), valid(serializers.OpinionChangeSerializer, request.data)
        verifying.save(verification, changes.pop("version"), changes)
        return Response(self.get_serializer(verification).data)


class VerificationSigning(VerifierView):
    @extend_schema(
        summary="Sign your verification, which freezes it", request=serializers.DeclarationSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        verification = self.get_object()
        verifying.sign(verification, **valid(serializers.DeclarationSerializer, request.data))
        return Response(self.get_serializer(verification).data)


class Declining(VerifierView):
    @extend_schema(
        summary="Decline your assignment. It stays on record", request=serializers.EndingSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        verification = self.get_object()
        verifying.decline(verification, **valid(serializers.EndingSerializer, request.data))
        return Response(self.get_serializer(verification).data)
