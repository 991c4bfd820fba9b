from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import own_membership
from frweb.evidence import selectors
from frweb.evidence.journal import log_view
from frweb.evidence.models import Exhibit, Face, Track
from frweb.evidence.wording import TRACK_ENDS, clock
from recovery_engine.api.formats import PIXEL_ASPECTS

TRACKS_LISTED = 12
# A frame much softer than the best would only dilute it, so it is offered but not ticked.
_TICKED_SHARPNESS = 0.8


def exhibit_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    exhibit = get_object_or_404(selectors.exhibits_on_record(user), pk=pk)
    membership = own_membership(user, exhibit.case)
    log_view(user, exhibit)
    context = {
        "case": exhibit.case,
        "exhibit": exhibit,
        "membership": membership,
        "can_change": membership.can_examine and not exhibit.is_withdrawn,
        "duplicates": selectors.duplicates(user, [exhibit])[exhibit.id],
        "pixel_aspects": PIXEL_ASPECTS,
    }
    if exhibit.is_video and not exhibit.is_withdrawn:
        return render(request, "evidence/video.html", context | _video_context(request, exhibit))
    return render(request, "evidence/exhibit.html", context)


def _video_context(request: HttpRequest, video: Exhibit) -> dict[str, Any]:
    tracks = list(selectors.tracks(user_of(request)).filter(video=video)[:TRACKS_LISTED])
    asked = [track for track in tracks if str(track.number) == request.GET.get("track")]
    track = next(iter(asked or tracks), None)
    return {
        "tracks": tracks,
        "track": track,
        "last_frame": (video.frame_count or 1) - 1,
        "frames_taken": video.frames.filter(withdrawn_at=None).count(),
        **(_track_context(track) if track and track.sightings else {}),
    }


def _track_context(track: Track) -> dict[str, Any]:
    by_frame = {each["frame"]: each for each in track.sightings}
    enough = _TICKED_SHARPNESS * by_frame[track.sharpest[0]]["sharpness"]
    taken = Face.objects.filter(exhibit__video=track.video, person__isnull=False).select_related("exhibit")
    ticked = {frame for frame in track.sharpest if by_frame[frame]["sharpness"] >= enough}
    ticked = (ticked | {face.exhibit.frame_index for face in taken if track.holds(face)}) - {*track.excluded}
    edges = (track.sightings[0]["frame"], track.sightings[-1]["frame"])
    return {
        "offers": [(frame, clock(by_frame[frame]["seconds"]), frame in ticked) for frame in track.sharpest],
        "edges": edges,
        "stops": [
            f"{side} frame {frame}, {TRACK_ENDS[end]}"
            for side, frame, end in zip(("Before", "After"), edges, track.ends, strict=True)
            if end in TRACK_ENDS
        ],
    }
