import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_priority"),
    ]

    operations = [
        migrations.CreateModel(
            name="WorkerProcess",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("host", models.CharField(max_length=255)),
                ("pid", models.PositiveIntegerField()),
                ("device", models.CharField(max_length=100)),
                ("queues", models.JSONField()),
                ("version", models.CharField(max_length=100)),
                ("seen_at", models.DateTimeField(help_text="Its last heartbeat, by the database's clock.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="job",
            name="crashes",
            field=models.PositiveIntegerField(
                default=0, help_text="The attempts during which its worker died."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="is_giving_way",
            field=models.BooleanField(default=False, help_text="Its worker is doing a more urgent job."),
        ),
        migrations.AddField(
            model_name="job",
            name="started_at",
            field=models.DateTimeField(blank=True, help_text="When its last attempt began.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="worker",
            field=models.UUIDField(blank=True, help_text="The process of its last attempt.", null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                ],
                default="queued",
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "is_bulk", "created_at"], name="jobs_in_turn"),
        ),
    ]
