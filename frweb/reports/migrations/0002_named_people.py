from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("galleries", "0001_initial"),
        ("reports", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="report",
            name="n_people",
            field=models.PositiveIntegerField(
                default=0, help_text="More than its `people`, once one is removed."
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="people",
            field=models.ManyToManyField(
                help_text="Whom it or an annex names.", related_name="+", to="galleries.person"
            ),
        ),
    ]
