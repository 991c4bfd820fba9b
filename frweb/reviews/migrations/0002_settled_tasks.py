from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef


def settle_approved(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    later = apps.get_model("annotations", "Revision").objects.filter(
        face=OuterRef("revision__face"), line=None, number__gt=OuterRef("revision__number")
    )
    approved = apps.get_model("reviews", "Approval").objects.filter(
        ~Exists(later), withdrawn_at=None, revision__face=OuterRef("face")
    )
    tasks = apps.get_model("reviews", "Task").objects.using(alias)
    tasks.filter(Exists(approved), stage="handed_in", line=None).update(is_settled=True)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="task",
            name="is_settled",
            field=models.BooleanField(
                default=False,
                help_text="Approved, and neither edited nor returned since, so queues need not read it.",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("is_settled", False)), fields=["stage"], name="live_tasks"
            ),
        ),
        migrations.RunPython(settle_approved, migrations.RunPython.noop),
    ]
