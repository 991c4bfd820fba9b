from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("galleries", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="default_name",
            field=models.CharField(blank=True, help_text="As it would be with no table.", max_length=200),
        ),
        migrations.AddField(
            model_name="photo",
            name="page",
            field=models.PositiveIntegerField(default=1, help_text="Of a file with several pictures."),
        ),
        migrations.AlterField(
            model_name="item",
            name="cause",
            field=models.TextField(
                blank=True, help_text="Of a reject, or a note on how an enrolled file was read."
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("enrolled", "Enrolled"),
                    ("already_there", "Already enrolled"),
                    ("held", "Needs a choice of face"),
                    ("rejected", "Rejected"),
                    ("cancelled", "Cancelled"),
                    ("left_out", "In a bin, or a thumbnail or hidden folder"),
                ],
                default="waiting",
                max_length=20,
            ),
        ),
    ]
