from frweb.accounts.models import User
from frweb.audit.services import record
from frweb.evidence.models import Exhibit


def log(user: User, action: str, exhibit: Exhibit, text: str, **details: object) -> None:
    """Enter an event about an exhibit in its case's log."""
    record(user, action, exhibit.case_id, exhibit.id, text=text, url=exhibit.get_absolute_url(), **details)
