"""A second opinion, from its assignment to its signing. No refusal here tells a verifier of the case."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from frweb.accounts.models import User
from frweb.cases.models import Blinding
from frweb.cases.services import require_examiner
from frweb.core.errors import ConflictError, RefusedError
from frweb.examinations import exposure, opinions
from frweb.examinations.models import Examination, State, Verification, VerificationStatus
from frweb.examinations.services import log, log_once, why_not_citable
from frweb.notifications.services import notify

PAUSED = "These photos cannot be examined at present. Ask whoever assigned them, or decline."
WITHHELD = "The photos are no longer shown here. Your signed opinion stays on record."


def check_verifier(user: User, examination: Examination, username: str) -> tuple[User, list[str]]:
    """The colleague of that name, and why their opinion would not be blind, if it would not."""
    require_examiner(user, examination.case)
    colleague = User.objects.filter(username__iexact=username, is_active=True).first()
    if colleague is None:
        raise RefusedError(f"There is no user named “{username}”. An administrator can add one.")
    if colleague.pk == examination.author_id:
        raise RefusedError(f"{colleague} made this examination. Its verifier must be another person.")
    if colleague == user:
        raise RefusedError("You cannot assign a verification to yourself. Ask a colleague to assign it.")
    if examination.verifications.filter(author=colleague, ended_at=None).exists():
        raise RefusedError(f"{colleague} is already a verifier of this examination.")
    return colleague, exposure.before_assignment(colleague, examination, user)


@transaction.atomic
def assign(
    user: User, examination: Examination, username: str, accept_not_blind: bool = False
) -> Verification:
    require_examiner(user, examination.case)
    opinions.lock(examination.case, examination)
    if examination.state != State.SIGNED:
        raise RefusedError("Only an examination that is signed, and not superseded, can be verified.")
    if cause := why_not_citable(*examination.faces.values()):
        raise RefusedError(cause)
    colleague, seen = check_verifier(user, examination, username)
    if seen and not accept_not_blind:
        label = VerificationStatus.REVIEWED.label.lower()
        raise ConflictError(f"The opinion of {colleague} would be recorded as “{label}”. {' '.join(seen)}")
    verification = examination.verifications.create(
        author=colleague,
        assigned_by=user,
        exposure=seen,
        blinding=Blinding.objects.create(case=examination.case, user=colleague),
    )
    text = f"Asked {colleague} to {'review' if seen else 'verify'} examination {examination.number}"
    _log(user, "verification.assigned", verification, text + (", not blind" if seen else " blind"))
    notify(user, [colleague], None, "asked you for a second opinion", verification.get_absolute_url())
    return verification


@transaction.atomic
def save(verification: Verification, version: int, changes: Mapping[str, Any]) -> None:
    examination = _lock_open(verification)
    opinions.change(verification, examination.faces, version, changes)
    text = f"Worked on a verification of examination {examination.number}"
    log_once(verification.author, "verification.edited", examination, text)


@transaction.atomic
def sign(verification: Verification, version: int, prior_knowledge: str = "") -> None:
    """`prior_knowledge` is what the verifier declares to have learnt outside frweb."""
    examination = _lock_open(verification)
    verification.exposure = exposure.at_signing(verification)
    if prior_knowledge:
        verification.exposure.append(f"Declared on signing: {prior_knowledge}")
    opinions.sign(verification, version)
    _unblind(verification)
    deed = "verification" if verification.is_blind else "review, not blind,"
    verdict = "agrees" if verification.conclusion == examination.conclusion else "does not agree"
    text = f"a {deed} of examination {examination.number}, which {verdict}"
    conclusion = verification.get_conclusion_display().lower()
    _log(verification.author, "verification.signed", verification, f"Signed {text}: {conclusion}")
    _tell_case(verification.author, verification, f"signed {text}")


@transaction.atomic
def decline(verification: Verification, reason: str) -> None:
    """Always possible, so that nobody is shut out of a case against their will."""
    _end(verification.author, verification, reason)
    text = f"to verify examination {verification.examination.number}"
    _log(verification.author, "verification.declined", verification, f"Declined {text}: {reason}")
    _tell_case(verification.author, verification, f"declined {text}")


@transaction.atomic
def withdraw(user: User, verification: Verification, reason: str) -> None:
    require_examiner(user, verification.examination.case)
    _end(user, verification, reason)
    text = f"Withdrew examination {verification.examination.number} from {verification.author}: {reason}"
    _log(user, "verification.withdrawn", verification, text)
    text = "withdrew a request for your second opinion"
    notify(user, [verification.author], None, text, verification.get_absolute_url())


def log_view(verification: Verification) -> None:
    text = f"Viewed their verification of examination {verification.examination.number}"
    log_once(verification.author, "verification.viewed", verification.examination, text)


def _lock_open(verification: Verification) -> Examination:
    opinions.lock(verification.examination.case, verification)
    opinions.check_open(verification)
    if verification.is_paused:
        raise RefusedError(PAUSED)
    return verification.examination


def _end(user: User, verification: Verification, reason: str) -> None:
    opinions.lock(verification.examination.case, verification)
    opinions.end(verification, user, reason)
    _unblind(verification)


def _unblind(verification: Verification) -> None:
    Blinding.objects.filter(pk=str(verification.blinding_id)).delete()
    verification.blinding = None


def _log(user: User, action: str, verification: Verification, text: str) -> None:
    details = {
        "verification": verification.id,
        "exposure": verification.exposure,
        "sha256": verification.sha256,
    }
    log(
        user, action, verification.examination, text, **{name: each for name, each in details.items() if each}
    )


def _tell_case(user: User, verification: Verification, text: str) -> None:
    examination = verification.examination
    told = [examination.author, verification.assigned_by]
    notify(user, told, examination.case_id, text, examination.get_absolute_url())
