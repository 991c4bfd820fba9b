import uuid
from datetime import datetime
from types import SimpleNamespace

from django.utils import timezone

from frweb.accounts.models import User
from frweb.audit import hashing
from frweb.audit.models import Chain, Entry
from tests.benchmarks.seeding.copying import Copier

_LIKE = Entry(at=timezone.now())


class Log:
    """Carries on the log of a case or a gallery, with a chain that checks."""

    def __init__(self, copier: Copier, chain: Chain) -> None:
        self.copier, self.chain = copier, chain

    def add(
        self, user: User, action: str, subject: uuid.UUID, text: str, at: datetime, url: str = ""
    ) -> None:
        key = uuid.uuid4()
        entry = SimpleNamespace(
            id=key,
            case_id=self.chain.case_id,
            number=self.chain.length + 1,
            at=at,
            actor_id=user.pk,
            action=action,
            subject_id=subject,
            salt=key.hex,
            actor_name=user.username,
            text=text,
            url=url,
            details=f'{{"sha256": "{self.chain.sha256}"}}',  # as long as most real entries' details
            previous_sha256=self.chain.sha256,
        )
        entry.text_sha256 = hashing.text_hash(entry)
        entry.sha256 = hashing.entry_hash(entry)
        self.copier.add(_LIKE, **vars(entry))
        self.chain.length, self.chain.sha256 = entry.number, entry.sha256
