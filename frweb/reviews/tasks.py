from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404

from frweb.cases.services import require_examiner
from frweb.core.errors import RefusedError
from frweb.jobs.handlers import Commit, ReportStage, handles
from frweb.reviews.importing import run_import
from frweb.reviews.models import IMPORT_ANNOTATIONS, Import


@handles(IMPORT_ANNOTATIONS)
def import_annotations(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    """Saves each face as it goes, as one transaction would lock everyone out. A repeat skips those."""
    row = Import.objects.get(pk=arguments["id"])
    try:
        require_examiner(row.user, row.case)
        row.report = run_import(row, lambda done: report_stage(str(done)))
    except (PermissionDenied, Http404) as error:
        raise RefusedError("The import stopped: the case was closed, or your role in it changed.") from error
    return lambda: row.save(update_fields=["report"])
