from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.core.api import valid
from frweb.reviews import comments, selectors
from frweb.reviews.api import WithinFace
from frweb.reviews.models import Comment
from frweb.reviews.serializers import ReplySerializer, ResolutionSerializer, ThreadSerializer


@extend_schema(tags=["comments"])
class ThreadView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = ThreadSerializer

    def get_queryset(self) -> QuerySet[Comment]:
        return selectors.threads(user_of(self.request))


@extend_schema_view(
    get=extend_schema(summary="List a face's comments, with their replies", tags=["comments"]),
    post=extend_schema(summary="Comment on a face, or on a spot of its photo", tags=["comments"]),
)
class ThreadList(WithinFace, ThreadView, generics.ListCreateAPIView):
    def get_queryset(self) -> QuerySet[Comment]:
        return super().get_queryset().filter(face=self.face)

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = comments.start_thread(
            user_of(self.request), self.face, **serializer.validated_data
        )


class Resolution(ThreadView):
    @extend_schema(summary="Resolve or reopen a comment", request=ResolutionSerializer)
    def put(self, request: Request, pk: UUID) -> Response:
        thread = self.get_object()
        comments.set_resolved(user_of(request), thread, **valid(ResolutionSerializer, request.data))
        return Response(self.get_serializer(thread).data)


class Replies(ThreadView):
    @extend_schema(summary="Reply to a comment", request=ReplySerializer, responses={201: ReplySerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        reply = comments.reply(user_of(request), self.get_object(), **valid(ReplySerializer, request.data))
        return Response(ReplySerializer(reply).data, status.HTTP_201_CREATED)
