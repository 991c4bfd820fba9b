import tempfile
from typing import Any, BinaryIO, cast

from django.core.files import File

from frweb.core.locks import lock
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.galleries import access_log
from frweb.galleries.models import Gallery, Person, Photo
from frweb.jobs.handlers import Commit, ReportStage, handles
from frweb.reports.bundle.packing import pack
from frweb.reports.document.composing import annex_pdf, report_pdf
from frweb.reports.document.leads import photo_id_of
from frweb.reports.dossier import Dossier, gather
from frweb.reports.models import MAKE_REPORT, Annex, Report
from frweb.reports.services import log
from frweb.reports.verification_status import mark_of


@handles(MAKE_REPORT)
def make_report(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    report = Report.objects.get(pk=arguments["report"])
    report_stage("read")
    dossier = gather(report)
    report_stage("set")
    pdf = report_pdf(dossier)
    report_stage("annex")
    annexes = {gallery: files.write(annex_pdf(dossier, gallery)) for gallery in dossier.annexes}
    bundle = None
    if report.with_bundle:
        report_stage("pack")
        with tempfile.TemporaryFile() as target:
            pack(dossier, pdf, cast(BinaryIO, target))
            bundle = files.write_large(File(target))
    main = files.write(pdf)

    def commit() -> None:
        # So that nobody is removed between the look for their row and the commit.
        lock(*dossier.annexes, *Gallery.objects.filter(people__in=dossier.people))
        for stored in filter(None, [main, bundle, *annexes.values()]):
            stored.save()
        for number, (gallery, stored) in enumerate(annexes.items(), 1):
            _save_annex(dossier, number, gallery, stored)
        report.pdf, report.bundle, report.made_at, report.log_length = (
            main,
            bundle,
            dossier.made_at,
            dossier.log.length,
        )
        report.mark, report.is_verified = mark_of(dossier.examinations)
        report.n_people = len(dossier.people)
        report.save()
        report.people.set(Person.objects.filter(pk__in=dossier.people))
        hashes = {"sha256": main.sha256, "bundle_sha256": bundle and bundle.sha256}
        log(
            None,
            "report.made",
            report,
            f"Made {report}",
            **hashes,
            annexes=[each.sha256 for each in annexes.values()],
        )
        named = [each.person for each in dossier.namings.values() if each.person]
        access_log.record_view(report.requested_by, named, "in a report that they made")

    return commit


def _save_annex(dossier: Dossier, number: int, gallery: Gallery, pdf: StoredFile) -> None:
    shown = set(map(photo_id_of, dossier.annexes[gallery]))
    annex = Annex.objects.create(
        report=dossier.report, number=number, gallery=gallery, n_photos=len(shown), pdf=pdf
    )
    annex.photos.set(Photo.objects.filter(pk__in=shown))
