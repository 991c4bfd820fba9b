from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.evidence import integrating, selectors, serializers, videos
from frweb.evidence.api.exhibits import checked
from frweb.evidence.journal import log_view
from frweb.evidence.models import Exhibit
from frweb.evidence.serializers import ExhibitSerializer
from frweb.files.api import FileView
from recovery_engine.api.formats import encode_preview


def video_or_404(request: Request, pk: UUID) -> Exhibit:
    return get_object_or_404(selectors.videos(user_of(request)).prefetch_related(None), pk=pk)


class FramePicture(FileView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Get a JPEG of a frame. X-Frame-Seconds and X-Frame-Size hold its time and size",
        tags=["videos"],
    )
    def get(self, request: Request, pk: UUID, number: int) -> HttpResponse:
        video = video_or_404(request, pk)
        image, seconds = videos.look_at(video, number)
        log_view(user_of(request), video)
        headers = {"X-Frame-Size": f"{image.shape[1]} {image.shape[0]}"}
        headers |= {} if seconds is None else {"X-Frame-Seconds": str(seconds)}
        return HttpResponse(encode_preview(image), "image/jpeg", headers=headers)


class FrameFaces(APIView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Find the faces in a frame",
        tags=["videos"],
        responses=serializers.FaceBoxSerializer(many=True),
    )
    def get(self, request: Request, pk: UUID, number: int) -> Response:
        boxes = videos.faces_in(video_or_404(request, pk), number)
        return Response(serializers.FaceBoxSerializer(boxes, many=True).data)


class TakeFrames(APIView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Take frames of a video as exhibits",
        tags=["videos"],
        request=serializers.FramesSerializer,
        responses={201: ExhibitSerializer(many=True)},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        video = video_or_404(request, pk)
        numbers = checked(serializers.FramesSerializer, request.data)["frames"]
        frames = videos.take_frames(user_of(request), video, numbers)
        shown = ExhibitSerializer(frames, many=True, context={"request": request})
        return Response(shown.data, status.HTTP_201_CREATED)


class BestFrame(FileView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Get a JPEG of what an integrated picture covers of its best frame", tags=["videos"]
    )
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        exhibit = get_object_or_404(
            selectors.exhibits(user_of(request)).filter(integration__isnull=False), pk=pk
        )
        log_view(user_of(request), exhibit)
        return HttpResponse(encode_preview(integrating.best_frame_of(exhibit)), "image/jpeg")
