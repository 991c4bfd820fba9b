from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.cases.api import WithinCase
from frweb.cases.selectors import note_visit
from frweb.core.errors import RefusedError
from frweb.evidence import faces, persons, selectors
from frweb.evidence.api.exhibits import checked
from frweb.evidence.journal import log_preview
from frweb.evidence.models import Face, Person
from frweb.evidence.serializers import ConfirmationSerializer, FaceSerializer, PersonSerializer
from frweb.files.api import FileView, send


class Crop(FileView):
    token_scopes = scopes.CASES

    @extend_schema(summary="Get a JPEG of the head around a face, for display", tags=["exhibits"])
    def get(self, request: Request, pk: UUID) -> FileResponse:
        face = get_object_or_404(selectors.faces_on_record(user_of(request)), pk=pk)
        log_preview(user_of(request), face.exhibit)
        return send(face.crop, "face.jpg")


class FaceView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = FaceSerializer

    def get_queryset(self) -> QuerySet[Face]:
        return selectors.faces(user_of(self.request))


class Measuring(FaceView):
    @extend_schema(summary="Measure a face that has no quality yet", tags=["exhibits"], request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        face = self.get_object()
        faces.measure(user_of(request), face)
        return Response(self.get_serializer(face).data)


class Separation(FaceView):
    @extend_schema(summary="Say that a face is not its person after all", tags=["persons"], request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        face = self.get_object()
        persons.separate_face(user_of(request), face)
        return Response(self.get_serializer(face).data)


class PersonView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = PersonSerializer

    def get_queryset(self) -> QuerySet[Person]:
        return selectors.persons(user_of(self.request))


@extend_schema_view(get=extend_schema(summary="List a case's persons", tags=["persons"]))
class PersonList(WithinCase, PersonView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Person]:
        return super().get_queryset().filter(case=self.case)

    @extend_schema(
        summary="Confirm that faces show one person",
        tags=["persons"],
        request=ConfirmationSerializer,
        responses={201: PersonSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        given, user = checked(ConfirmationSerializer, request.data), user_of(request)
        chosen = list(selectors.faces_on_record(user).filter(exhibit__case=self.case, pk__in=given["faces"]))
        if len(chosen) < len(set(given.pop("faces"))):
            raise RefusedError("Every face must be from this case.")
        person = persons.confirm_person(user, self.case, chosen, **given)
        return Response(self.get_serializer(person).data, status.HTTP_201_CREATED)


@extend_schema_view(get=extend_schema(summary="Read a person"))
class PersonDetail(PersonView, generics.RetrieveAPIView):
    def get_object(self) -> Person:
        person = super().get_object()
        note_visit(user_of(self.request), person.case_id)
        return person

    @extend_schema(summary="Change a person's label")
    def patch(self, request: Request, pk: UUID) -> Response:
        person = self.get_object()
        label = checked(PersonSerializer, request.data).get("label", person.label)
        persons.rename_person(user_of(request), person, label)
        return Response(self.get_serializer(person).data)
