from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evidence", "0003_reconstructions"),
    ]

    operations = [
        migrations.AddField(
            model_name="exhibit",
            name="n_pages",
            field=models.PositiveIntegerField(default=1, help_text="The pictures in a photo's file."),
        ),
        migrations.AddField(
            model_name="person",
            name="differs_from",
            field=models.JSONField(
                default=list,
                help_text="The numbers of the persons whom an analyst has said that this is not.",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="excluded",
            field=models.JSONField(default=list, help_text="The frames that an analyst has left out."),
        ),
        migrations.AlterField(
            model_name="exhibit",
            name="caution",
            field=models.TextField(
                blank=True, help_text="What is wrong with the file, or was passed over in it."
            ),
        ),
    ]
