"""What an outsider does with a link: gives its token and password for a pass, which fetches the files."""

import functools
import secrets
from datetime import timedelta
from uuid import UUID

from django.contrib.auth.hashers import check_password
from django.core.signing import BadSignature, TimestampSigner
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from rest_framework.exceptions import NotFound, PermissionDenied, Throttled

from frweb.core import rates
from frweb.core.locks import lock
from frweb.recoveries.models import Recovery
from frweb.recoveries.selectors import textured_face
from frweb.sharing import selectors
from frweb.sharing.models import MOST_WRONG_PASSWORDS, Link, State, WrongPassword
from frweb.sharing.services import hashed, log
from frweb.viewer.results import STILLS
from recovery_engine.api.exports import encode_small_glb, encode_still

DEAD = "This link does not work. It may have expired or been revoked. Ask whoever sent it for a new one."
MODEL, DOWNLOAD = "face.glb", "reconstruction.glb"
YAWS = {f"{name}.png": yaw for name, (_, yaw) in STILLS.items()}
PASS_LASTS = timedelta(minutes=5)
TRIES_AT_A_TIME, PAUSE = 5, timedelta(minutes=15)
REQUESTS_A_MINUTE = 200


def live_link(link_id: UUID) -> Link | None:
    link = selectors.in_full().filter(pk=link_id).first()
    return link if link and link.state == State.LIVE else None


def admit(link_id: UUID, token: str, password: str, visitor: dict[str, str]) -> tuple[Link, str]:
    """Log a visit, and give the pass for its files. A dead link and a wrong token get one answer."""
    link = live_link(link_id)
    if link is None or not secrets.compare_digest(hashed(token), link.token_sha256):
        raise NotFound(DEAD)
    _limit_rate(link)
    if link.password:
        _check_password(link, password, visitor)
    with transaction.atomic():
        Link.objects.filter(pk=link.pk).update(visits=F("visits") + 1, last_visit_at=timezone.now())
        log(None, "viewed", link, f"A visitor opened {link}", **visitor)
    return link, _signer(link).sign("visit")


def file_of(link_id: UUID, given_pass: str, name: str, visitor: dict[str, str]) -> bytes:
    """The link is judged anew for each file, so a pass dies with it."""
    if (link := live_link(link_id)) is None:
        raise NotFound(DEAD)
    try:
        _signer(link).unsign(given_pass, PASS_LASTS)
    except BadSignature as error:
        raise NotFound(DEAD) from error
    _limit_rate(link)
    if name == DOWNLOAD and link.allows_download:
        content = _made(link.recovery, MODEL)
        log(None, "downloaded", link, f"A visitor downloaded the face of {link}", **visitor)
        return content
    if name != MODEL and name not in YAWS:
        raise NotFound("This link has no such file.")
    return _made(link.recovery, name)


@functools.lru_cache(maxsize=24)
def _made(recovery: Recovery, name: str) -> bytes:
    """From the mesh and its two textures alone, so nothing else of the case can be in it."""
    face = textured_face(recovery)
    return encode_small_glb(face) if name == MODEL else encode_still(face, YAWS[name])


def forget() -> None:
    _made.cache_clear()


def _check_password(link: Link, password: str, visitor: dict[str, str]) -> None:
    """A try counts before the slow check, and is taken back if right, so parallel ones gain nothing."""
    if not password:
        raise PermissionDenied("This link needs its password.")
    with transaction.atomic():
        lock(link)
        earlier = WrongPassword.objects.filter(link=link)
        if (n_earlier := earlier.count()) >= MOST_WRONG_PASSWORDS:
            raise NotFound(DEAD)
        if earlier.filter(created_at__gt=timezone.now() - PAUSE).count() >= TRIES_AT_A_TIME:
            raise Throttled(detail=f"Too many wrong passwords. Try again in {PAUSE.seconds // 60} minutes.")
        counted = WrongPassword.objects.create(link=link)
    if check_password(password, link.password):
        counted.delete()
        return
    ending = ", which locked it" if n_earlier + 1 == MOST_WRONG_PASSWORDS else ""
    log(None, "refused", link, f"A visitor gave a wrong password for {link}{ending}", **visitor)
    raise PermissionDenied("That is not the password.")


def _limit_rate(link: Link) -> None:
    """Each visit adds to the case's log, and may cost a rendering."""
    rates.count(f"link:{link.pk}", REQUESTS_A_MINUTE, "This link is too busy.")


def _signer(link: Link) -> TimestampSigner:
    return TimestampSigner(salt=f"share {link.pk}")
