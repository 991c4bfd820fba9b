from django.apps.registry import Apps
from django.db import migrations


def find_origins(apps: Apps, _: object) -> None:
    """A signature does not cover these two fields."""
    candidates, comparisons = (
        apps.get_model("searches", name).objects for name in ("Candidate", "Comparison")
    )
    for each in apps.get_model("examinations", "Examination").objects.filter(candidate=None):
        for face in (each.reference_id, each.questioned_id):
            each.candidate = candidates.filter(reference=face).order_by("search__created_at").first()
            each.comparison = (
                None if each.candidate else comparisons.filter(reference=face).order_by("created_at").first()
            )
            if each.candidate or each.comparison:
                each.save(update_fields=["candidate", "comparison"])
                break


class Migration(migrations.Migration):
    dependencies = [("examinations", "0003_origins")]

    operations = [migrations.RunPython(find_origins, migrations.RunPython.noop)]
