import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0001_initial"),
        ("evidence", "0001_initial"),
        ("files", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="exhibit",
            name="caution",
            field=models.CharField(
                blank=True, help_text="What is wrong with a video, if anything.", max_length=300
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="corrected",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="files.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="corrected_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="correction",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="duration",
            field=models.FloatField(help_text="Seconds to a video's last frame, if it has times.", null=True),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="frame_count",
            field=models.PositiveIntegerField(help_text="Of a video, once it is indexed.", null=True),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="frame_index",
            field=models.PositiveIntegerField(help_text="From 0, in the order of display.", null=True),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="frame_time",
            field=models.FloatField(
                help_text="Seconds from the first frame, if the video has times.", null=True
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="index",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="files.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="receipt",
            field=models.CharField(blank=True, help_text="How: a seal, a receipt's number.", max_length=200),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="received_on",
            field=models.DateField(blank=True, help_text="The day on which it was handed over.", null=True),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="replaces",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="replacement",
                to="evidence.exhibit",
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="source",
            field=models.CharField(blank=True, help_text="Who or what the file came from.", max_length=200),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="status",
            field=models.CharField(
                choices=[("questioned", "Questioned"), ("known", "Known"), ("unstated", "Not stated")],
                default="unstated",
                help_text="Questioned shows someone to be identified. Known is a reference of a named person.",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="video",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="frames",
                to="evidence.exhibit",
            ),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="withdrawal_reason",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="withdrawn_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="exhibit",
            name="withdrawn_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="face",
            name="drawn_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="face",
            name="measuring",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="face",
            name="quality",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="exhibit",
            name="kind",
            field=models.CharField(
                choices=[("photo", "Photo"), ("scan", "Scan"), ("video", "Video")], max_length=20
            ),
        ),
        migrations.AlterField(
            model_name="exhibit",
            name="original",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="files.storedfile"
            ),
        ),
        migrations.AlterField(
            model_name="exhibit",
            name="width",
            field=models.PositiveIntegerField(
                help_text="Pixels of the upright, corrected picture, or of a scan's render.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="face",
            name="score",
            field=models.FloatField(help_text="The detector's confidence. 0 for a box drawn by hand."),
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("number", models.PositiveIntegerField(help_text="From 1, within the case.")),
                ("label", models.CharField(blank=True, help_text="Such as “the driver”.", max_length=100)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="persons", to="cases.case"
                    ),
                ),
            ],
            options={
                "ordering": ("number",),
            },
        ),
        migrations.AddField(
            model_name="face",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="faces",
                to="evidence.person",
            ),
        ),
        migrations.CreateModel(
            name="Track",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("number", models.PositiveIntegerField(help_text="From 1, within the video.")),
                (
                    "frame",
                    models.PositiveIntegerField(
                        help_text="The index of the frame in which the face was chosen."
                    ),
                ),
                ("x", models.FloatField(help_text="A point on the face, in pixels of that frame.")),
                ("y", models.FloatField()),
                ("sightings", models.JSONField(default=list)),
                ("sharpest", models.JSONField(default=list)),
                ("ends", models.JSONField(default=list)),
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
                        related_name="tracks",
                        to="evidence.exhibit",
                    ),
                ),
            ],
            options={
                "ordering": ("-number",),
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(help_text="The file's name, as given.", max_length=255)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("questioned", "Questioned"),
                            ("known", "Known"),
                            ("unstated", "Not stated"),
                        ],
                        default="unstated",
                        help_text="Questioned shows someone to be identified. Known is a reference of a named person.",
                        max_length=20,
                    ),
                ),
                (
                    "source",
                    models.CharField(blank=True, help_text="Who or what the file came from.", max_length=200),
                ),
                (
                    "received_on",
                    models.DateField(blank=True, help_text="The day on which it was handed over.", null=True),
                ),
                (
                    "receipt",
                    models.CharField(
                        blank=True, help_text="How: a seal, a receipt's number.", max_length=200
                    ),
                ),
                ("size", models.PositiveBigIntegerField(help_text="Bytes in the whole file.")),
                ("pieces", models.JSONField(default=list)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="cases.case"
                    ),
                ),
                (
                    "exhibit",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="evidence.exhibit",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("-created_at",),
            },
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(fields=("case", "number"), name="one_person_per_number"),
        ),
        migrations.AddConstraint(
            model_name="track",
            constraint=models.UniqueConstraint(fields=("video", "number"), name="one_track_per_number"),
        ),
    ]
