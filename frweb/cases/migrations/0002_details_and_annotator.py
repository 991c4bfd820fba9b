import secrets
import uuid

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone

from frweb.audit import hashing
from frweb.core.searching import folded


def number_cases_and_start_their_logs(apps: Apps, schema_editor: object) -> None:
    """Every case has a log from here on, so one that has none has lost it."""
    Case, Chain, Entry = map(apps.get_model, ["cases.Case", "audit.Chain", "audit.Entry"])
    for case in Case.objects.all():
        case.reference = f"{case.created_at.year}-{case.id.hex[:6].upper()}"
        case.search_text = folded(f"{case.reference}\n{case.title}")
        case.save()
        entry = Entry(
            case_id=case.id,
            number=1,
            at=timezone.now(),
            action="log.started",
            salt=secrets.token_hex(16),
            text="Started the log. What was done to the case before this is not in it",
            details="{}",
            previous_sha256=hashing.ORIGIN,
        )
        entry.text_sha256 = hashing.text_hash(entry)
        entry.sha256 = hashing.entry_hash(entry)
        entry.save()
        Chain.objects.create(case_id=case.id, length=1, sha256=entry.sha256)


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
        ("cases", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="notes",
            field=models.TextField(blank=True, max_length=20000),
        ),
        migrations.AddField(
            model_name="case",
            name="purpose",
            field=models.TextField(blank=True, help_text="Why these faces are examined.", max_length=2000),
        ),
        migrations.AddField(
            model_name="case",
            name="reference",
            field=models.CharField(blank=True, help_text="Made up, if you give none.", max_length=60),
        ),
        migrations.AddField(
            model_name="case",
            name="search_text",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="case",
            name="status",
            field=models.CharField(
                choices=[("open", "Open"), ("on_hold", "On hold"), ("closed", "Closed")],
                default="open",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="role",
            field=models.CharField(
                choices=[
                    ("owner", "Owner"),
                    ("examiner", "Examiner"),
                    ("annotator", "Annotator"),
                    ("viewer", "Viewer"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(help_text="In lower case.", max_length=40)),
                ("search_text", models.TextField(editable=False)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tags", to="cases.case"
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
                "constraints": [models.UniqueConstraint(fields=("case", "name"), name="one_tag_per_name")],
            },
        ),
        migrations.RunPython(number_cases_and_start_their_logs, migrations.RunPython.noop),
    ]
