from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.evidence import selectors, serializers, videos
from frweb.evidence.api.exhibits import checked
from frweb.evidence.faces import encode_head
from frweb.evidence.journal import log_view
from frweb.evidence.models import Exhibit, Track
from frweb.evidence.serializers import ExhibitSerializer, PersonSerializer, TrackSerializer
from frweb.files.api import FileView
from frweb.jobs.api import JobAction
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


class StartTrack(APIView):
    token_scopes = scopes.CASES

    @extend_schema(
        summary="Follow the face at a point of a frame",
        tags=["videos"],
        request=TrackSerializer,
        responses={202: TrackSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        video = video_or_404(request, pk)
        track = videos.start_track(user_of(request), video, **checked(TrackSerializer, request.data))
        return Response(TrackSerializer(track).data, status.HTTP_202_ACCEPTED)


class TrackView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = TrackSerializer

    def get_queryset(self) -> QuerySet[Track]:
        return selectors.tracks(user_of(self.request))


@extend_schema(summary="Read a track, with its sharpest frames", tags=["videos"])
class TrackDetail(TrackView, generics.RetrieveAPIView):
    pass


@extend_schema(summary="Cancel the following of a face", request=None, tags=["videos"])
class TrackCancel(JobAction, TrackView):
    service = staticmethod(videos.cancel_track)


@extend_schema(summary="Follow a face again after a failure", request=None, tags=["videos"])
class TrackRetry(JobAction, TrackView):
    service = staticmethod(videos.retry_track)


class TrackPerson(TrackView):
    @extend_schema(
        summary="Take frames of a track, and confirm that its face is one person in them",
        tags=["videos"],
        request=serializers.TrackedPersonSerializer,
        responses={201: serializers.TakenPersonSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        track = self.get_object()
        given = checked(serializers.TrackedPersonSerializer, request.data)
        person, taken = videos.take_person(user_of(request), track, **given)
        shown = PersonSerializer(person).data | {"taken": [face.id for face in taken]}
        return Response(shown, status.HTTP_201_CREATED)


class TrackCrop(FileView):
    token_scopes = scopes.CASES

    @extend_schema(summary="Get a JPEG of the tracked head in one frame", tags=["videos"])
    def get(self, request: Request, pk: UUID, number: int) -> HttpResponse:
        track = get_object_or_404(selectors.tracks(user_of(request)), pk=pk)
        box, _ = videos.sighting_in(track, number)
        log_view(user_of(request), track.video)
        return HttpResponse(encode_head(videos.look_at(track.video, number)[0], box)[0], "image/jpeg")
