"""What a gallery holds at one moment: all that a search must record about it."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet
from django.utils.translation import ngettext

from frweb.galleries.contents import outdated
from frweb.galleries.models import Gallery, Item, Outcome, Template
from frweb.jobs.models import State as JobState


@dataclass(frozen=True)
class State:
    revision: int
    digest: str
    template_key: str
    n_people: int
    n_photos: int
    n_templates: int
    """The photos that a search covers."""
    n_unusable: int
    """Photos that an earlier matcher enrolled, and of which this one can make nothing."""
    n_outdated: int
    """Photos that are still to be enrolled again for this matcher."""
    is_enrolling: bool
    n_held: int
    """Photos of several faces, of which a manager has yet to choose one."""

    @property
    def caution(self) -> str | None:
        """What a search of it leaves out."""
        held = ngettext(
            "{:,} photo with several faces was still waiting for one to be chosen, and was not searched.",
            "{:,} photos with several faces were still waiting for one to be chosen, and were not searched.",
            self.n_held,
        ).format(self.n_held)
        causes = {
            "An enrolment was unfinished, so its remaining photos were not searched.": self.is_enrolling,
            held: self.n_held,
            f"This matcher cannot use {self.n_unusable:,} of the gallery's {self.n_photos:,} photos, "
            "and they were not searched.": self.n_unusable,
        }
        return " ".join(sentence for sentence, holds in causes.items() if holds) or None


def state_of(gallery: Gallery) -> State:
    """For the matcher that the worker last had. Each photo has one template, so only the odd are counted."""
    n_unusable, n_outdated = unusable(gallery).count(), outdated(gallery).count()
    return State(
        revision=gallery.revision,
        digest=gallery.digest,
        template_key=gallery.template_key,
        n_people=gallery.n_people,
        n_photos=gallery.n_photos,
        n_templates=max(gallery.n_photos - n_unusable - n_outdated, 0),
        n_unusable=n_unusable,
        n_outdated=n_outdated,
        is_enrolling=is_enrolling(gallery),
        n_held=count_held(gallery),
    )


def unusable(gallery: Gallery) -> QuerySet[Template]:
    """Asked as a range, which the index answers without reading the others."""
    return gallery.templates.filter(key=gallery.template_key, problem__gt="")


def is_enrolling(gallery: Gallery) -> bool:
    begun = gallery.enrolments.filter(cancelled_at=None, job__isnull=False)
    return begun.exclude(job__state=JobState.DONE).exists()


def count_held(gallery: Gallery) -> int:
    return _held().filter(enrolment__gallery=gallery).count()


def with_held(galleries: QuerySet[Gallery]) -> list[tuple[Gallery, int]]:
    """Each with its `count_held`."""
    held = _held().filter(enrolment__gallery__in=galleries.values("pk")).order_by()
    counts = dict(held.values_list("enrolment__gallery").annotate(n=Count("pk")))
    return [(gallery, counts.get(gallery.pk, 0)) for gallery in galleries]


def _held() -> QuerySet[Item]:
    return Item.objects.filter(enrolment__cancelled_at=None, outcome=Outcome.HELD)
