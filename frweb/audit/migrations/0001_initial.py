import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Chain",
            fields=[
                ("case_id", models.UUIDField(primary_key=True, serialize=False)),
                ("length", models.PositiveBigIntegerField(default=0)),
                (
                    "sha256",
                    models.CharField(
                        default="0000000000000000000000000000000000000000000000000000000000000000",
                        max_length=64,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("case_id", models.UUIDField()),
                ("number", models.PositiveBigIntegerField(help_text="From 1, within the case.")),
                ("at", models.DateTimeField()),
                (
                    "actor_id",
                    models.UUIDField(help_text="Null for the worker and the command line.", null=True),
                ),
                ("action", models.CharField(max_length=100)),
                ("subject_id", models.UUIDField(null=True)),
                ("salt", models.CharField(blank=True, max_length=32)),
                ("actor_name", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                ("details", models.TextField(blank=True)),
                ("text_sha256", models.CharField(max_length=64)),
                ("previous_sha256", models.CharField(max_length=64)),
                ("sha256", models.CharField(max_length=64)),
            ],
            options={
                "verbose_name_plural": "entries",
                "ordering": ("-number",),
                "constraints": [
                    models.UniqueConstraint(fields=("case_id", "number"), name="one_entry_per_number")
                ],
            },
        ),
    ]
