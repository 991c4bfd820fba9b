from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.evidence import selectors, serializers, tracks, videos
from frweb.evidence.api.exhibits import checked
from frweb.evidence.api.videos import video_or_404
from frweb.evidence.faces import encode_head
from frweb.evidence.journal import log_view
from frweb.evidence.models import Track, Tracking
from frweb.evidence.serializers import PersonSerializer, TrackingSerializer, TrackSerializer
from frweb.files.api import FileView, send
from frweb.jobs.api import JobAction

TAGS = ["videos"]


class TrackingView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = TrackingSerializer

    def get_queryset(self) -> QuerySet[Tracking]:
        return selectors.trackings(user_of(self.request))


class TrackingList(TrackingView):
    @extend_schema(
        summary="Follow every face in a video, or in a stretch",
        tags=TAGS,
        responses={202: TrackingSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        video = video_or_404(request, pk)
        tracking = tracks.start_tracking(user_of(request), video, **checked(TrackingSerializer, request.data))
        return Response(TrackingSerializer(tracking).data, status.HTTP_202_ACCEPTED)


@extend_schema(summary="Read how far the following of every face has come", tags=TAGS)
class TrackingDetail(TrackingView, generics.RetrieveAPIView):
    pass


@extend_schema(summary="Stop following every face. The tracks that have ended stay", request=None, tags=TAGS)
class TrackingCancel(JobAction, TrackingView):
    service = staticmethod(tracks.cancel)


@extend_schema(summary="Go on following every face from where it stopped", request=None, tags=TAGS)
class TrackingRetry(JobAction, TrackingView):
    service = staticmethod(tracks.retry)


@extend_schema(summary="List a video's tracks, without their boxes", tags=TAGS)
class TrackList(generics.ListAPIView):
    token_scopes = scopes.CASES
    serializer_class = serializers.ListedTrackSerializer

    def get_queryset(self) -> QuerySet[Track]:
        video = video_or_404(self.request, self.kwargs["pk"])
        return (
            selectors.tracks(user_of(self.request)).filter(video=video).defer("sightings").order_by("number")
        )

    @extend_schema(
        summary="Follow the face at a point of a frame, or in a drawn box",
        request=TrackSerializer,
        responses={202: TrackSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        video = video_or_404(request, pk)
        track = tracks.start_track(user_of(request), video, **checked(TrackSerializer, request.data))
        return Response(TrackSerializer(track).data, status.HTTP_202_ACCEPTED)


class TrackView(generics.GenericAPIView):
    token_scopes = scopes.CASES
    serializer_class = TrackSerializer

    def get_queryset(self) -> QuerySet[Track]:
        return selectors.tracks(user_of(self.request))


@extend_schema(summary="Read a track, with its boxes and its best frames", tags=TAGS)
class TrackDetail(TrackView, generics.RetrieveAPIView):
    pass


@extend_schema(summary="Cancel the following or the integration of a track", request=None, tags=TAGS)
class TrackCancel(JobAction, TrackView):
    service = staticmethod(tracks.cancel)


@extend_schema(summary="Follow or integrate a track again after a failure", request=None, tags=TAGS)
class TrackRetry(JobAction, TrackView):
    service = staticmethod(tracks.retry)


@extend_schema(
    summary="Pick a track: integrate its frames into one picture, which becomes its `exhibit`",
    request=None,
    responses={202: TrackSerializer},
    tags=TAGS,
)
class TrackIntegrate(JobAction, TrackView):
    service = staticmethod(tracks.integrate)
    success_status = status.HTTP_202_ACCEPTED


class TrackDrop(TrackView):
    @extend_schema(
        summary="Drop frames of a track, or take them back", tags=TAGS, request=serializers.DroppingSerializer
    )
    def post(self, request: Request, pk: UUID) -> Response:
        track = self.get_object()
        tracks.drop_frames(user_of(request), track, **checked(serializers.DroppingSerializer, request.data))
        return Response(TrackSerializer(track).data)


class TrackSplit(TrackView):
    @extend_schema(
        summary="Split a track. The answer is its later part",
        tags=TAGS,
        request=serializers.SplitSerializer,
        responses={201: TrackSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        later = tracks.split(
            user_of(request), self.get_object(), **checked(serializers.SplitSerializer, request.data)
        )
        return Response(TrackSerializer(later).data, status.HTTP_201_CREATED)


class TrackJoin(TrackView):
    @extend_schema(summary="Join another track to this one", tags=TAGS, request=serializers.JoinSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        track, given = self.get_object(), checked(serializers.JoinSerializer, request.data)
        other = get_object_or_404(self.get_queryset(), pk=given.pop("track"))
        tracks.join(user_of(request), track, other, **given)
        return Response(TrackSerializer(track).data)


class TrackPerson(TrackView):
    @extend_schema(
        summary="Take single frames of a track, and confirm that its face is one person in them",
        tags=TAGS,
        request=serializers.TrackedPersonSerializer,
        responses={201: serializers.TakenPersonSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        track = self.get_object()
        given = checked(serializers.TrackedPersonSerializer, request.data)
        person, taken = tracks.take_person(user_of(request), track, **given)
        shown = PersonSerializer(person).data | {"taken": [face.id for face in taken]}
        return Response(shown, status.HTTP_201_CREATED)


class TrackCrop(FileView):
    token_scopes = scopes.CASES

    @extend_schema(summary="Get a JPEG of the tracked head in one frame", tags=TAGS)
    def get(self, request: Request, pk: UUID, number: int) -> HttpResponseBase:
        track = get_object_or_404(selectors.tracks(user_of(request)), pk=pk)
        box = tracks.sighting_in(track, number).box
        log_view(user_of(request), track.video)
        if track.thumbnail and number == track.frame:
            return send(track.thumbnail, "head.jpg")
        return HttpResponse(encode_head(videos.look_at(track.video, number)[0], box)[0], "image/jpeg")
