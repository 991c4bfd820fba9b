import uuid
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def note_spans(apps: Any, schema_editor: Any) -> None:
    for track in apps.get_model("evidence", "Track").objects.iterator(100):
        if track.sightings:
            track.first, track.last = track.sightings[0]["frame"], track.sightings[-1]["frame"]
            track.save(update_fields=["first", "last"])


class Migration(migrations.Migration):
    dependencies = [
        ("evidence", "0005_past_separations"),
        ("jobs", "0003_workers_and_crashes"),
    ]

    operations = [
        migrations.AddField(
            model_name="exhibit",
            name="integration",
            field=models.JSONField(
                help_text="The frames of an integrated picture, and its settings.", null=True
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="other_pose_of",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="other_poses",
                to="evidence.exhibit",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="exhibit",
            field=models.OneToOneField(
                help_text="Its integrated picture, if any.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="track",
                to="evidence.exhibit",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="first",
            field=models.PositiveIntegerField(
                help_text="Its first frame, once it has been followed.", null=True
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="last",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="track",
            name="size",
            field=models.FloatField(
                help_text="The side of a box that was drawn around that point.", null=True
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="thumbnail",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="files.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="steps",
            field=models.JSONField(
                default=list, help_text="What analysts did to it, and to the tracks that it came from."
            ),
        ),
        migrations.AlterField(
            model_name="track",
            name="job",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
            ),
        ),
        migrations.CreateModel(
            name="Tracking",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("first", models.PositiveIntegerField(help_text="The frame to start at.")),
                ("last", models.PositiveIntegerField()),
                (
                    "reached",
                    models.PositiveIntegerField(help_text="The frame at which it goes on after a stop."),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="trackings",
                        to="evidence.exhibit",
                    ),
                ),
            ],
            options={
                "ordering": ("-created_at",),
            },
        ),
        migrations.RunPython(note_spans, migrations.RunPython.noop),
    ]
