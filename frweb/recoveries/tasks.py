from typing import Any

from frweb.files import services as files
from frweb.jobs.handlers import Commit, ReportStage, handles
from frweb.recoveries.models import RECOVER, Output, Recovery
from recovery_engine.perception.detection import Detection
from recovery_engine.pipeline import recover


@handles(RECOVER)
def recover_face(arguments: dict[str, Any], report_stage: ReportStage) -> Commit:
    recovery = Recovery.objects.get(pk=arguments["recovery"])
    face = recovery.face
    result = recover(
        files.read_verified(face.exhibit.original),
        face=Detection(x=face.x, y=face.y, size=face.size, roll=face.roll, score=face.score),
        on_stage=report_stage,
    )
    stored = {name: files.write(content) for name, content in result.files().items()}
    recovery.summary = {key: value for key, value in result.summary().items() if key != "recipe"}

    def commit() -> None:
        recovery.save(update_fields=["summary"])
        for name, file in stored.items():
            file.save()
            Output.objects.create(recovery=recovery, name=name, file=file)

    return commit
