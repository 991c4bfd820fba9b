from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.accounts.services import require_administrator
from frweb.core.api import valid
from frweb.galleries import selectors, serializers, services
from frweb.galleries.models import Access, Gallery


class GalleryView(generics.GenericAPIView):
    token_scopes = scopes.GALLERIES

    def get_queryset(self) -> QuerySet[Gallery]:
        return selectors.galleries(user_of(self.request)).select_related("created_by")


@extend_schema_view(
    get=extend_schema(summary="List the galleries that you may search"),
    post=extend_schema(summary="Create a gallery that you manage"),
)
class GalleryList(GalleryView, generics.ListCreateAPIView):
    serializer_class = serializers.GallerySerializer

    def perform_create(self, serializer: BaseSerializer) -> None:
        made = services.create_gallery(user_of(self.request), **serializer.validated_data)
        serializer.instance = self.get_queryset().get(pk=made.pk)


@extend_schema_view(
    get=extend_schema(summary="Read a gallery and its state"),
    delete=extend_schema(summary="Remove a gallery with all its people (managers only)"),
)
class GalleryDetail(GalleryView, generics.RetrieveDestroyAPIView):
    serializer_class = serializers.GalleryDetailSerializer

    @extend_schema(
        summary="Change its name or purpose (managers only)", request=serializers.GalleryChangeSerializer
    )
    def patch(self, request: Request, pk: UUID) -> Response:
        gallery = self.get_object()
        wanted = valid(serializers.GalleryChangeSerializer, request.data)
        services.change_gallery(user_of(request), gallery.id, **wanted)
        return self.retrieve(request)

    def perform_destroy(self, instance: Gallery) -> None:
        services.remove_gallery(user_of(self.request), instance.id)


class GalleryRenewal(GalleryView):
    serializer_class = serializers.GalleryDetailSerializer

    @extend_schema(summary="Resume a re-enrolment that failed (managers only)", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        services.resume_renewal(user_of(request), self.get_object().id)
        return Response(self.get_serializer(self.get_object()).data)


@extend_schema(summary="List every gallery, without its people (administrators only)")
class Oversight(generics.ListAPIView):
    token_scopes = scopes.SITE
    serializer_class = serializers.OverseenGallerySerializer

    def get_queryset(self) -> QuerySet[Gallery]:
        require_administrator(user_of(self.request))
        return selectors.overseen(user_of(self.request))


class Appointment(generics.GenericAPIView):
    token_scopes = scopes.SHARE
    serializer_class = serializers.GalleryAccessSerializer

    @extend_schema(
        summary="Appoint a manager of a gallery that has none (administrators only)",
        request=serializers.GalleryAppointmentSerializer,
        responses={201: serializers.GalleryAccessSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        username = valid(serializers.GalleryAppointmentSerializer, request.data)["username"]
        access = services.appoint_manager(user_of(request), pk, username)
        return Response(self.get_serializer(access).data, status.HTTP_201_CREATED)


class WithinGallery(generics.GenericAPIView):
    # A view under /api/galleries/{id}/. To anyone who has no access, the gallery does not exist.

    gallery: Gallery

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        self.gallery = selectors.gallery_or_404(user_of(request), self.kwargs["pk"])


@extend_schema_view(
    get=extend_schema(summary="List who has access"),
    post=extend_schema(summary="Give a colleague access (managers only)"),
)
class AccessList(WithinGallery, generics.ListCreateAPIView):
    token_scopes = scopes.SHARE
    serializer_class = serializers.GalleryAccessSerializer

    def get_queryset(self) -> QuerySet[Access]:
        return selectors.accesses(user_of(self.request)).filter(gallery=self.gallery)

    def perform_create(self, serializer: BaseSerializer) -> None:
        username, role = serializer.validated_data["user"]["username"], serializer.validated_data["role"]
        serializer.instance = services.give_access(user_of(self.request), self.gallery.id, username, role)


@extend_schema(tags=["galleries"])
@extend_schema_view(delete=extend_schema(summary="End someone's access (managers only)"))
class AccessDetail(generics.DestroyAPIView):
    token_scopes = scopes.SHARE
    serializer_class = serializers.GalleryAccessSerializer

    def get_queryset(self) -> QuerySet[Access]:
        return selectors.accesses(user_of(self.request))

    @extend_schema(summary="Change someone's role (managers only)", request=serializers.GalleryRoleSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        access = self.get_object()
        role = valid(serializers.GalleryRoleSerializer, request.data)["role"]
        return Response(self.get_serializer(services.change_access(user_of(request), access, role)).data)

    def perform_destroy(self, instance: Access) -> None:
        services.end_access(user_of(self.request), instance)
