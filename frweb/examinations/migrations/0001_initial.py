import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import frweb.examinations.worksheet


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("cases", "0003_blinding"),
        ("evidence", "0003_reconstructions"),
        ("galleries", "0001_initial"),
        ("searches", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Examination",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("worksheet", models.JSONField(default=frweb.examinations.worksheet.blank_worksheet)),
                ("markers", models.JSONField(default=list)),
                (
                    "conclusion",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("strong_same", "Strong support for the same person"),
                            ("same", "Support for the same person"),
                            ("inconclusive", "Inconclusive"),
                            ("different", "Support for different people"),
                            ("strong_different", "Strong support for different people"),
                            ("unsuitable", "Unsuitable for comparison"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "reasoning",
                    models.TextField(blank=True, help_text="Why the findings lead there.", max_length=10000),
                ),
                ("version", models.PositiveIntegerField(default=1, help_text="Rises with each save.")),
                ("signed_at", models.DateTimeField(null=True)),
                ("sha256", models.CharField(blank=True, help_text="Of all that was signed.", max_length=64)),
                ("ended_at", models.DateTimeField(help_text="When it was given up, unsigned.", null=True)),
                ("end_reason", models.CharField(blank=True, max_length=500)),
                ("number", models.PositiveIntegerField(help_text="From 1, within the case.")),
                (
                    "question",
                    models.TextField(
                        default="Do the two photos show the same person?",
                        help_text="What was asked.",
                        max_length=2000,
                    ),
                ),
                (
                    "reason",
                    models.TextField(
                        blank=True, help_text="Why it supersedes the earlier one.", max_length=2000
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="examinations",
                        to="searches.candidate",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="examinations",
                        to="cases.case",
                    ),
                ),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "questioned",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="evidence.face"
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="evidence.face"
                    ),
                ),
                (
                    "supersedes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="successors",
                        to="examinations.examination",
                    ),
                ),
            ],
            options={
                "ordering": ("-number",),
            },
        ),
        migrations.CreateModel(
            name="Naming",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("reference", models.CharField(blank=True, max_length=100)),
                (
                    "examination",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="examinations.examination",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="galleries.person"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("worksheet", models.JSONField(default=frweb.examinations.worksheet.blank_worksheet)),
                ("markers", models.JSONField(default=list)),
                (
                    "conclusion",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("strong_same", "Strong support for the same person"),
                            ("same", "Support for the same person"),
                            ("inconclusive", "Inconclusive"),
                            ("different", "Support for different people"),
                            ("strong_different", "Strong support for different people"),
                            ("unsuitable", "Unsuitable for comparison"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "reasoning",
                    models.TextField(blank=True, help_text="Why the findings lead there.", max_length=10000),
                ),
                ("version", models.PositiveIntegerField(default=1, help_text="Rises with each save.")),
                ("signed_at", models.DateTimeField(null=True)),
                ("sha256", models.CharField(blank=True, help_text="Of all that was signed.", max_length=64)),
                ("ended_at", models.DateTimeField(help_text="When it was given up, unsigned.", null=True)),
                ("end_reason", models.CharField(blank=True, max_length=500)),
                (
                    "exposure",
                    models.JSONField(
                        default=list, help_text="Why it is not blind, in sentences. Empty if it is."
                    ),
                ),
                (
                    "assigned_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "blinding",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="cases.blinding",
                    ),
                ),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "examination",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verifications",
                        to="examinations.examination",
                    ),
                ),
            ],
            options={
                "ordering": ("created_at",),
            },
        ),
        migrations.AddConstraint(
            model_name="examination",
            constraint=models.UniqueConstraint(fields=("case", "number"), name="one_examination_per_number"),
        ),
        migrations.AddConstraint(
            model_name="examination",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("supersedes",), name="one_successor"
            ),
        ),
    ]
