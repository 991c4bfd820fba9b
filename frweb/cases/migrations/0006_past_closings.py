from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Max
from django.utils import timezone


def note_closings(apps: Apps, _: object) -> None:
    closings = apps.get_model("audit", "Entry").objects.filter(
        action="case.status_changed", text="Closed the case"
    )
    cases = apps.get_model("cases", "Case").objects
    cases.filter(status="closed").update(last_closed_at=timezone.now())
    for case_id, at in closings.order_by().values_list("case_id").annotate(last=Max("at")):
        cases.filter(pk=case_id).update(last_closed_at=at)


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_log_filters"), ("cases", "0005_last_closed_at")]

    operations = [migrations.RunPython(note_closings, migrations.RunPython.noop)]
