from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="notification",
            name="case_id",
            field=models.UUIDField(help_text="Null for a verifier, who must not learn the case.", null=True),
        ),
    ]
