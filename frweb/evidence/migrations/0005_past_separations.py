import re

from django.apps.registry import Apps
from django.db import migrations


def note_separations(apps: Apps, _: object) -> None:
    """Until now, only the log knew from whom a face had been separated."""
    persons = apps.get_model("evidence", "Person").objects
    for entry in apps.get_model("audit", "Entry").objects.filter(action="person.separated"):
        found = re.search(r" from Person (\d+)(: |$)", entry.text)
        earlier = found and persons.filter(case=entry.case_id, number=found[1]).first()
        if earlier and (later := persons.filter(pk=entry.subject_id).first()):
            for one, other in ((earlier, later), (later, earlier)):
                one.differs_from.append(other.number)
                one.save(update_fields=["differs_from"])


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_log_filters"), ("evidence", "0004_pages_and_exclusions")]

    operations = [migrations.RunPython(note_separations, migrations.RunPython.noop)]
