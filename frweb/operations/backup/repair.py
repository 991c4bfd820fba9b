"""Puts back an install's damaged and missing files from a backup, and leaves its rows as they are."""

from django.core.files import File
from django.core.files.storage import default_storage

from frweb.audit.services import record
from frweb.files import services as files
from frweb.files.models import StoredFile
from frweb.operations.backup.folder import Backup, Progress, file_path, hash_at
from frweb.operations.verifying.files import damaged
from frweb.operations.wording import shown


def repair_files(backup: Backup, progress: Progress) -> tuple[int, int]:
    """How many were mended, and of how many the backup has no good copy."""
    n_mended = n_lacking = 0
    for stored, _ in damaged(progress("Reading files", StoredFile.objects.count())):
        if hash_at(path := file_path(backup.folder, stored.id)) != stored.sha256:
            n_lacking += 1
            continue
        default_storage.delete(stored.key)
        with path.open("rb") as source:
            files.put(stored, File(source))
        files.remove_unsaved([stored])  # it may have been erased meanwhile
        record(None, "backup.mended", None, stored.id, f"Put back a damaged file from {shown(backup.folder)}")
        n_mended += 1
    return n_mended, n_lacking
