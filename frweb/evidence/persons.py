"""Which faces may feed one recovery."""

from collections.abc import Sequence

from frweb.core.errors import RefusedError
from frweb.evidence.models import Exhibit, Face, Status


def check_may_combine(faces: Sequence[Face]) -> None:
    """Refuse faces that may not feed one recovery, whatever the analyst confirms. One face is checked too."""
    exhibits = [face.exhibit for face in faces]
    for exhibit in exhibits:
        check_in_use(exhibit)
    if mixture := _mixture(exhibits):
        raise RefusedError(mixture)
    people = sorted({face.person for face in faces if face.person}, key=lambda person: person.number)
    if len(people) > 1:
        raise RefusedError(f"{people[0]} and {people[1]} are recorded as two people, not as one.")


def is_one_person(faces: Sequence[Face]) -> bool:
    """Whether an analyst has already confirmed that they show one person, and none is of unstated status."""
    people = {face.person_id for face in faces}
    return len(people) == 1 and None not in people


def has_unstated(faces: Sequence[Face]) -> bool:
    """If so, only the analyst's word keeps a known reference apart from a questioned image."""
    return any(face.exhibit.status == Status.UNSTATED for face in faces)


def doubts_about(faces: Sequence[Face]) -> list[str]:
    """What has happened to these faces' files that anything made from them must say."""
    exhibits = [face.exhibit for face in faces]
    doubts = [_withdrawal(exhibit) for exhibit in exhibits if exhibit.is_withdrawn]
    if {Status.QUESTIONED, Status.KNOWN} <= {exhibit.status for exhibit in exhibits}:
        doubts.insert(0, "Do not use this: it mixes files that are now marked as questioned and as known.")
    if len({face.person_id for face in faces} - {None}) > 1:
        doubts.insert(0, "Do not use this: it mixes faces that are now recorded as different people.")
    return doubts


def check_in_use(exhibit: Exhibit) -> None:
    if exhibit.is_withdrawn:
        raise RefusedError(_withdrawal(exhibit))


def _withdrawal(exhibit: Exhibit) -> str:
    return f"{exhibit} was withdrawn on {exhibit.withdrawn_at:%d %b %Y}: {exhibit.withdrawal_reason}"


def _mixture(exhibits: Sequence[Exhibit]) -> str | None:
    examples = {exhibit.status: exhibit for exhibit in exhibits}
    if Status.QUESTIONED in examples and Status.KNOWN in examples:
        return (
            f"{examples[Status.QUESTIONED]} is questioned and {examples[Status.KNOWN]} is known. The two "
            "never make one face, or a suspect's features could fill in a stranger's."
        )
    if len(examples) > 1:
        return f"Say first whether {examples[Status.UNSTATED]} is questioned or known."
    return None
