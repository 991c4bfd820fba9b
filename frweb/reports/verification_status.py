"""What every page of a report says of its verification."""

from collections.abc import Sequence
from typing import NamedTuple

from frweb.examinations.models import Examination, State, VerificationStatus
from frweb.reports.document.blocks import listed

NO_CONCLUSION = "NOT VERIFIED: no signed examination, so this report holds no conclusion"
# The gravest first.
_WORDS = {
    VerificationStatus.DISPUTED: "NOT VERIFIED: THE EXAMINERS DISAGREE",
    VerificationStatus.UNVERIFIED: "NOT VERIFIED",
    VerificationStatus.REVIEWED: "NOT VERIFIED: REVIEWED, NOT BLIND",
}
_MOST_NAMED = 3


class Mark(NamedTuple):
    words: str
    is_verified: bool


def mark_of(examinations: Sequence[Examination]) -> Mark:
    """Of the conclusions that stand. One that lacks a blind verifier's agreement marks the whole report."""
    current = [each for each in examinations if each.state == State.SIGNED]
    if not current:
        return Mark(NO_CONCLUSION, False)
    parts = []
    for verification_status, words in _WORDS.items():
        if numbers := [
            each.number for each in current if _settled(each.verification_status) == verification_status
        ]:
            parts.append(words + _which(numbers, len(current)))
    if any(each.cites_withdrawn for each in current):
        parts.append("A CONCLUSION CITES A WITHDRAWN FILE")
    is_verified, parts = not parts, parts or ["CONCLUSIONS VERIFIED BLIND"]
    # Superseding an opinion must not make a disagreement with it disappear.
    if any(
        each.state == State.SUPERSEDED and each.verification_status == VerificationStatus.DISPUTED
        for each in examinations
    ):
        parts.append("A SUPERSEDED CONCLUSION WAS DISPUTED")
    return Mark(" · ".join(parts), is_verified)


def _settled(verification_status: VerificationStatus) -> VerificationStatus:
    return (
        VerificationStatus.UNVERIFIED
        if verification_status == VerificationStatus.AWAITED
        else verification_status
    )


def _which(numbers: list[int], total: int) -> str:
    if len(numbers) == total:
        return ""
    if len(numbers) > _MOST_NAMED:
        return f" ({len(numbers)} of {total} examinations)"
    return f" (examination{'s' * (len(numbers) > 1)} {listed(numbers)})"
