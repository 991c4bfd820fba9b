from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.accounts.services import require_administrator
from frweb.recoveries import face_models
from frweb.recoveries.models import InstalledModel


class FaceModelSerializer(serializers.Serializer):
    file = serializers.FileField(write_only=True, allow_empty_file=True, max_length=255)
    id = serializers.UUIDField(read_only=True, allow_null=True, help_text="Null for the built-in model.")
    name = serializers.CharField(read_only=True)
    sha256 = serializers.CharField(read_only=True)
    size = serializers.IntegerField(read_only=True, help_text="Bytes.")
    manifest = serializers.JSONField(read_only=True)
    installed_by = serializers.CharField(read_only=True, allow_null=True)
    installed_at = serializers.DateTimeField(read_only=True, allow_null=True)
    in_use = serializers.BooleanField(read_only=True)
    removable = serializers.BooleanField(read_only=True)


class ModelChoiceSerializer(serializers.Serializer):
    model = serializers.PrimaryKeyRelatedField(
        queryset=InstalledModel.objects.all(),
        pk_field=serializers.UUIDField(),
        allow_null=True,
        help_text="Null for the built-in model.",
        error_messages={"does_not_exist": "There is no such face model."},
    )


@extend_schema(tags=["face models"])
class ForAdministrators(APIView):
    token_scopes = scopes.SITE

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_administrator(user_of(request))


class FaceModelList(ForAdministrators):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="List the face models (administrators only)", responses=FaceModelSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        return Response([FaceModelSerializer(each).data for each in face_models.listings(user_of(request))])

    @extend_schema(
        summary="Install a face model, without putting it in use",
        request=FaceModelSerializer,
        responses={201: FaceModelSerializer},
    )
    def post(self, request: Request) -> Response:
        form = FaceModelSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        upload = form.validated_data["file"]
        listing = face_models.install(user_of(request), upload.name, upload.file)
        return Response(FaceModelSerializer(listing).data, status.HTTP_201_CREATED)


class FaceModelInUse(ForAdministrators):
    @extend_schema(
        summary="Choose the face model of new recoveries",
        request=ModelChoiceSerializer,
        responses={204: None},
    )
    def put(self, request: Request) -> Response:
        form = ModelChoiceSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        face_models.put_in_use(user_of(request), form.validated_data["model"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class FaceModelDetail(ForAdministrators):
    @extend_schema(summary="Remove a face model that no recovery has used", responses={204: None})
    def delete(self, request: Request, pk: UUID) -> Response:
        face_models.remove(user_of(request), get_object_or_404(InstalledModel, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)
