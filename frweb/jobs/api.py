"""The view with which each app lets a user cancel a row's job, or try it again."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts.authentication import user_of
from frweb.accounts.models import User


class JobAction(generics.GenericAPIView):
    # No docstring, since the API's schema would show it for every subclass.
    service: Callable[[User, Any], None]
    success_status: int = status.HTTP_200_OK

    def post(self, request: Request, pk: UUID) -> Response:
        self.service(user_of(request), self.get_object())
        return Response(self.get_serializer(self.get_object()).data, self.success_status)
