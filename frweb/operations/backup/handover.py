"""After a restore, the file store is the restored database's alone.

The one that the site has left knows no later hold, and its erasures and backups would delete live files.
"""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from frweb.audit.models import SITE, Entry
from frweb.core.errors import RefusedError

MARK = "last-restore"
"""An object that holds the hash of that restore's log entry."""


def take_over(restored: Entry) -> None:
    default_storage.delete(MARK)
    default_storage.save(MARK, ContentFile(restored.sha256.encode()))


def require_own_files() -> None:
    try:
        with default_storage.open(MARK) as mark:
            marked = mark.read()
    except FileNotFoundError:
        return
    restores = Entry.objects.filter(case_id=SITE, action="backup.restored").values_list("sha256", flat=True)
    if marked not in map(str.encode, restores):
        raise RefusedError(
            "A backup was restored into another database, which now owns these stored files. Set "
            "DATABASE_URL as the server has it. To use this database instead, make sure that the other is "
            f"never used again, and delete “{MARK}” from the file store."
        )
