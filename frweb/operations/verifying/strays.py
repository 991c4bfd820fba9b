"""Objects that no row names. A crash leaves them, and they may hold faces that erasure cannot find."""

import contextlib
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db.models import Max
from django.utils import timezone

from frweb.audit.models import SITE, Entry
from frweb.audit.services import record
from frweb.files.models import StoredFile
from frweb.operations.objects import unnamed
from frweb.operations.wording import counted

# An object is written before its row, and no job takes this long between the two.
OLD_AFTER = timedelta(days=1)


class Stray(NamedTuple):
    key: str
    is_old: bool


def find() -> list[Stray]:
    """One that is newer than this database's last work is never old.

    The database may be one that the site has since left, whose storage another now fills.
    """
    last_work = Entry.objects.exclude(case_id=SITE).aggregate(last=Max("at"))["last"]
    strays = []
    for key in unnamed(default_storage):
        with contextlib.suppress(FileNotFoundError):
            written = default_storage.get_modified_time(key)
            is_old = last_work is not None and written < min(last_work, timezone.now() - OLD_AFTER)
            strays.append(Stray(key, is_old))
    return strays


def delete_old(strays: Sequence[Stray]) -> int:
    keys = [key for key, is_old in strays if is_old and not StoredFile.objects.filter(pk=key[3:]).exists()]
    if keys:
        record(None, "strays.deleted", None, text=f"Deleted {counted(len(keys), 'object')} that no row named")
    for key in keys:
        default_storage.delete(key)
    return len(keys)
