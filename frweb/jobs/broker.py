"""The embedded broker, which keeps every message that it has ever delivered."""

import contextlib
import sqlite3

from django.conf import settings


def prune() -> None:
    """Forget all messages. A starting worker resends what is still queued.

    The file itself stays, since another worker may have it open.
    """
    with contextlib.closing(sqlite3.connect(settings.EMBEDDED_BROKER_FILE, timeout=30)) as broker, broker:
        if broker.execute("SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'").fetchone():
            broker.execute("DELETE FROM kombu_message")
