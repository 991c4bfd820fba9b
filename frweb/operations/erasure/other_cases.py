"""Comparisons that other cases made with a face that is to be erased."""

from django.utils.text import get_text_list

from frweb.audit.services import record
from frweb.cases.models import Case
from frweb.evidence.models import Face
from frweb.jobs import services as jobs
from frweb.operations.erasure.rows import CANCELLED, Doomed
from frweb.operations.wording import counted
from frweb.searches.models import Comparison


def comparisons_with(case: Case) -> list[Comparison]:
    foreign = Comparison.objects.filter(other_face__exhibit__case=case).exclude(case=case)
    return list(foreign.select_related("case", "job", "requested_by").order_by("case", "number"))


def comparisons_with_faces_of(doomed: Doomed) -> list[Comparison]:
    return [each for each in comparisons_with(doomed.case) if each.other_face_id in doomed.ids(Face)]


def why_held(comparisons: list[Comparison]) -> str:
    """It names only who compared the face, as this case's own log does."""
    if askers := sorted({str(each.requested_by) for each in comparisons if each.case.is_held}):
        return (
            f"{get_text_list([*askers], 'and')} compared one of these faces in another case, which is under "
            "a legal hold. Nothing can be erased until an owner of that case lifts it."
        )
    return ""


def what_stays(comparisons: list[Comparison]) -> list[str]:
    if n := len(comparisons):
        return [f"The score of {counted(n, 'comparison')} that another case made, without the face."]
    return []


def release(comparisons: list[Comparison]) -> None:
    """They keep their score, and lose all that they knew of the other face."""
    for each in comparisons:
        jobs.cancel(each.job, CANCELLED)
        Comparison.objects.filter(pk=each.pk).update(other_face=None, other_revision=None, other_input=None)
        if not each.case.erased_at:
            text = f"The other face of {each} was erased from its own case"
            record(None, "comparison.other_erased", each.case_id, each.id, text, each.get_absolute_url())
