from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0004_retention"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="last_closed_at",
            field=models.DateTimeField(editable=False, help_text="It stays after a reopening.", null=True),
        ),
    ]
