from typing import Any
from uuid import UUID

from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from frweb.accounts.authentication import user_of
from frweb.cases.selectors import own_membership
from frweb.core.paging import page_of
from frweb.evidence import selectors
from frweb.evidence.journal import log_view
from frweb.evidence.models import Exhibit, Track
from frweb.evidence.wording import TRACK_ENDS, clock
from recovery_engine.api.formats import PIXEL_ASPECTS
from recovery_engine.api.video import runs_of

TRACKS_PER_PAGE = 42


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
    user, asked = user_of(request), request.GET.get("track", "")
    tracks = selectors.tracks(user).filter(video=video)
    track = (tracks.filter(number=asked[:9]) if asked.isdecimal() else tracks.exclude(job=None)).first()
    return {
        "page": page_of(
            tracks.defer("sightings").order_by(Coalesce("first", "frame"), "number"), request, TRACKS_PER_PAGE
        ),
        "tracking": selectors.trackings(user).filter(video=video).first(),
        "track": track,
        "last_frame": (video.frame_count or 1) - 1,
        "frames_taken": video.frames.filter(withdrawn_at=None, other_pose_of=None).count(),
        **(_track_context(track) if track and track.sightings else {}),
    }


def _track_context(track: Track) -> dict[str, Any]:
    times = {each["frame"]: clock(each["seconds"]) for each in track.sightings}
    return {
        "offers": [(frame, times[frame], frame not in track.excluded) for frame in track.sharpest],
        "span": " to ".join(filter(None, (times[track.first], times[track.last]))),
        "dropped": runs_of(track.excluded),
        "face": track.picture and track.picture.faces.first(),
        "stops": [
            f"{side} frame {frame}, {TRACK_ENDS[end]}"
            for side, frame, end in zip(
                ("Before", "After"), (track.first, track.last), track.ends, strict=True
            )
            if end in TRACK_ENDS
        ],
    }
