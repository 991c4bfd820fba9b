"""Locks that last until the transaction ends. SQLite has one writer at a time, so they are for PostgreSQL.

Writers take them in one order, or they would deadlock: a worker's own job, cases, galleries, other rows,
and last the logs, a case's before a gallery's before the site's.
"""

from django.db import connection
from django.db.models import Model


def lock(*rows: Model) -> None:
    """Wait for the other writers of these rows of one table. It does not read them again.

    A plain FOR UPDATE would also block the commit of every row that points to them.
    """
    if rows:
        table = type(rows[0])._base_manager.filter(pk__in=[row.pk for row in rows])
        list(table.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def lock_name(name: str) -> None:
    """For what has no row to lock, such as the first of its kind."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])
