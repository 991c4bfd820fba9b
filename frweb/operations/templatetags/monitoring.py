from datetime import datetime, timedelta

from django import template
from django.utils import timezone

from frweb.operations.monitoring import kinds

register = template.Library()
register.filter("job_name", kinds.name_of)


@register.filter
def lasting(span: timedelta | datetime | None) -> str:
    """A length of time, or the time since a moment. Django's `timesince` has no seconds."""
    if span is None:
        return "—"
    seconds = max((timezone.now() - span if isinstance(span, datetime) else span).total_seconds(), 0)
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds:.1f} s" if isinstance(span, timedelta) and seconds < 10 else f"{seconds:.0f} s"
