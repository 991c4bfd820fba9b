import contextlib

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import migrations, models

MARK = b"A reconstruction made by frweb, not a photograph"


def find_marked(apps: Apps, schema_editor: object) -> None:
    stills = apps.get_model("evidence.Exhibit").objects.filter(video=None).exclude(kind="video")
    for original in set(stills.values_list("original", flat=True)):
        # A lost file must not stop the upgrade. Whatever needs it will say that it is lost.
        with (
            contextlib.suppress(FileNotFoundError),
            default_storage.open(f"{original.hex[:2]}/{original.hex}") as file,
        ):
            if MARK in file.read():
                stills.filter(original=original).update(is_reconstruction=True)


class Migration(migrations.Migration):
    dependencies = [("evidence", "0002_intake_video_and_persons")]

    operations = [
        migrations.AddField(
            model_name="exhibit",
            name="is_reconstruction",
            field=models.BooleanField(
                default=False,
                help_text="It has frweb's mark or label, so it cannot be enrolled, searched or cited.",
            ),
        ),
        migrations.RunPython(find_marked, migrations.RunPython.noop),
    ]
