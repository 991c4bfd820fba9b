from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.core.api import valid
from frweb.notifications import selectors, services
from frweb.notifications.models import Notification
from frweb.notifications.serializers import NotificationSerializer, UnreadSerializer


class NotificationView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = NotificationSerializer

    def get_queryset(self) -> QuerySet[Notification]:
        return selectors.notifications(user_of(self.request))


@extend_schema(summary="List your notifications, the newest first")
class NotificationList(NotificationView, generics.ListAPIView):
    pass


class NotificationDetail(NotificationView):
    @extend_schema(summary="Mark a notification read or unread")
    def patch(self, request: Request, pk: UUID) -> Response:
        notification = self.get_object()
        services.mark(notification, **valid(NotificationSerializer, request.data))
        return Response(self.get_serializer(notification).data)


class Unread(APIView):
    token_scopes = scopes.CASES

    @extend_schema(summary="Count your unread notifications", responses=UnreadSerializer)
    def get(self, request: Request) -> Response:
        return Response({"count": selectors.unread(user_of(request)).count()})

    @extend_schema(summary="Mark all your notifications read", responses={204: None})
    def delete(self, request: Request) -> Response:
        services.mark_all_read(user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)
