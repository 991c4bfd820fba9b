"""Bytes in PostgreSQL, with indexes, and in the file store."""

from django.apps import apps
from django.db import connection
from django.db.models import Model, QuerySet, Sum

from frweb.annotations.models import Revision
from frweb.audit.models import Entry
from frweb.cases.models import Case
from frweb.files.models import StoredFile
from frweb.galleries.models import Photo
from frweb.jobs.models import Job
from frweb.recoveries.models import Input, Output, Recovery

GALLERY_FILES = ("original__size", "crop__size")


def in_database(*tables: type[Model]) -> int:
    """By default, of all tables."""
    with connection.cursor() as cursor:
        names = [table._meta.db_table for table in tables or apps.get_models()]
        cursor.execute("SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::text[]) name", [names])
        return int(cursor.fetchone()[0])


def in_files(rows: QuerySet, *fields: str) -> int:
    return sum(rows.aggregate(total=Sum(field))["total"] for field in fields)


def of_cases() -> dict[str, tuple[float, float]]:
    """Each as its share of the seeded tables. A case includes its recoveries, revisions and log."""
    file, entry, n_recoveries = _a_row(StoredFile), _a_row(Entry), Recovery.objects.count()
    recoveries = in_database(Recovery, Input, Output) + Output.objects.count() * file
    gallery = in_database(*apps.get_app_config("galleries").get_models())
    cases = in_database() - gallery - Photo.objects.count() * (2 * file + entry)
    files = in_files(StoredFile.objects.all(), "size") - in_files(Photo.objects.all(), *GALLERY_FILES)
    return {
        "A case": (cases / Case.objects.count(), files / Case.objects.count()),
        "A recovery": (
            recoveries / n_recoveries + _a_row(Job),
            in_files(Output.objects.all(), "file__size") / n_recoveries,
        ),
        "A saved annotation": (_a_row(Revision) + entry, 0),
        "A log entry": (entry, 0),
    }


def _a_row(table: type[Model]) -> float:
    return in_database(table) / table._default_manager.count()
