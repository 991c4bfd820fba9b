"""What cases still hold of people who have left their gallery."""

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from frweb.accounts.models import User
from frweb.cases.models import Case
from frweb.core.once import once_in
from frweb.evidence.models import Face
from frweb.evidence.selectors import faces_on_record
from frweb.examinations.models import Naming
from frweb.files import services as files
from frweb.reports.models import Annex
from frweb.reports.services import log
from frweb.searches.models import Candidate

_SWEEP_SECONDS = 540


def copies_in(user: User, case: Case) -> QuerySet[Face]:
    """They are evidence, so only an owner erases them."""
    listed = Candidate.objects.filter(search__case=case, photo=None).values("reference")
    compared = case.comparisons.filter(other_photo=None).values("reference")
    return faces_on_record(user).filter(Q(pk__in=listed) | Q(pk__in=compared)).order_by("created_at")


def sweep() -> None:
    """After a plain removal from a gallery, and after a hold is lifted."""
    once_in(_SWEEP_SECONDS, "erasure:leftovers", _drop_from_all)


def _drop_from_all() -> None:
    unnamed = Naming.objects.filter(person=None).values("examination__case")
    holding = Q(pk__in=_closed_annexes().values("report__case")) | Q(pk__in=unnamed)
    for case in Case.objects.filter(holding, held_at=None, erased_at=None):
        drop_from(case)


@transaction.atomic
def drop_from(case: Case) -> None:
    """Delete the annexes that nobody may open any more, and the names that only a hold had kept."""
    if (
        not Case.objects.select_for_update(no_key=True)
        .filter(pk=case.pk, held_at=None, erased_at=None)
        .first()
    ):
        return
    Naming.objects.filter(examination__case=case, person=None).delete()
    for annex in list(_closed_annexes().filter(report__case=case).select_related("report", "pdf")):
        text = f"Deleted {annex} to {annex.report}, which showed a photo that has left its gallery"
        log(None, "report.annex_deleted", annex.report, text, sha256=annex.pdf.sha256)
        annex.delete()
        files.discard(annex.pdf)


def _closed_annexes() -> QuerySet[Annex]:
    return Annex.objects.alias(n_left=Count("photos")).filter(n_left__lt=F("n_photos"))
