"""Tasks, review and independent rounds."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.annotations.selectors import annotatable_faces
from frweb.cases.api import WithinCase
from frweb.core.api import valid
from frweb.evidence.models import Face
from frweb.reviews import assigning, rounds, selectors, serializers, services
from frweb.reviews.models import Round, Task
from frweb.reviews.review_status import review_status_of
from frweb.reviews.serializers import ReviewStatusSerializer, TaskSerializer


class WithinFace(generics.GenericAPIView):
    # A view under /api/faces/{id}/, for a face that can be annotated.

    token_scopes = scopes.CASES
    face: Face

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        self.face = get_object_or_404(annotatable_faces(user_of(request)), pk=self.kwargs["pk"])

    def answer(self) -> Response:
        return Response(ReviewStatusSerializer(review_status_of(user_of(self.request), self.face)).data)


class TaskList(generics.ListAPIView):
    token_scopes = scopes.CASES
    serializer_class = TaskSerializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(**valid(serializers.TaskFilterSerializer, self.request.query_params))


@extend_schema(summary="List your own tasks", parameters=[serializers.TaskFilterSerializer], tags=["review"])
class OwnTasks(TaskList):
    def get_queryset(self) -> QuerySet[Task]:
        return selectors.own_tasks(user_of(self.request))


@extend_schema(tags=["review"])
class CaseTasks(WithinCase, TaskList):
    def get_queryset(self) -> QuerySet[Task]:
        return selectors.tasks(user_of(self.request)).filter(face__exhibit__case=self.case)

    @extend_schema(summary="List a case's tasks", parameters=[serializers.TaskFilterSerializer])
    def get(self, request: Request, *args: object, **kwargs: object) -> Response:
        return self.list(request)

    @extend_schema(
        summary="Assign faces, in place of their earlier tasks (examiners)",
        request=serializers.AssignmentSerializer,
        responses={201: serializers.AssignedSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        made = assigning.assign(
            user_of(request), self.case, **valid(serializers.AssignmentSerializer, request.data)
        )
        tasks = self.get_queryset().filter(pk__in=[task.id for task in made])
        return Response(serializers.AssignedSerializer({"tasks": tasks}).data, status.HTTP_201_CREATED)


@extend_schema(summary="Remove a task, and keep its annotation (examiners)", tags=["review"])
class TaskDetail(generics.DestroyAPIView):
    token_scopes = scopes.CASES
    serializer_class = TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return selectors.tasks(user_of(self.request))

    def perform_destroy(self, instance: Task) -> None:
        assigning.unassign(user_of(self.request), instance)


@extend_schema(responses=ReviewStatusSerializer, tags=["review"])
class ReviewView(WithinFace):
    pass


class Review(ReviewView):
    @extend_schema(summary="Read where a face stands in review")
    def get(self, request: Request, pk: UUID) -> Response:
        return self.answer()


class HandIn(ReviewView):
    @extend_schema(summary="Hand in a face for review", request=serializers.SeenRevisionSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        services.hand_in(
            user_of(request), self.face, valid(serializers.SeenRevisionSerializer, request.data)["revision"]
        )
        return self.answer()


class TakeBack(ReviewView):
    @extend_schema(summary="Take back a face that you handed in", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        services.take_back(user_of(request), self.face)
        return self.answer()


class Approve(ReviewView):
    @extend_schema(
        summary="Approve a face's newest revision (examiners)", request=serializers.SeenRevisionSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        services.approve(
            user_of(request), self.face, valid(serializers.SeenRevisionSerializer, request.data)["revision"]
        )
        return self.answer()


class Return(ReviewView):
    @extend_schema(
        summary="Return a face, and withdraw its approval (examiners)", request=serializers.ReturnSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        services.give_back(user_of(request), self.face, **valid(serializers.ReturnSerializer, request.data))
        return self.answer()


@extend_schema(tags=["review"])
class RoundView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = serializers.RoundSerializer

    def get_queryset(self) -> QuerySet[Round]:
        return selectors.rounds(user_of(self.request))


@extend_schema(summary="Read an independent round, with its disagreement once it has ended")
class RoundDetail(RoundView, generics.RetrieveAPIView):
    pass


class Conclude(RoundView):
    @extend_schema(
        summary="End a round, and save its consensus (examiners)", request=serializers.ConclusionSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        round_ = self.get_object()
        rounds.conclude(user_of(request), round_, **valid(serializers.ConclusionSerializer, request.data))
        return Response(self.get_serializer(round_).data)


class Cancel(RoundView):
    @extend_schema(summary="End a round without a consensus (examiners)", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        round_ = self.get_object()
        rounds.cancel(user_of(request), round_)
        return Response(self.get_serializer(round_).data)
