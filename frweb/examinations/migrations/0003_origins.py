import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("examinations", "0002_held_names"),
        ("searches", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="examination",
            name="comparison",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="examinations",
                to="searches.comparison",
            ),
        ),
    ]
