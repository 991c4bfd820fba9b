"""What a gallery holds at one moment: all that a search must record about it."""

from dataclasses import dataclass

from django.db.models import Count

from frweb.galleries.models import Gallery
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

    @property
    def caution(self) -> str | None:
        """What a search of it leaves out."""
        causes = {
            "An enrolment was unfinished, so its remaining photos were not searched.": self.is_enrolling,
            f"This matcher cannot use {self.n_unusable:,} of the gallery's {self.n_photos:,} photos, "
            "and they were not searched.": self.n_unusable,
        }
        return " ".join(sentence for sentence, holds in causes.items() if holds) or None


def state_of(gallery: Gallery) -> State:
    """For the matcher that the worker last had."""
    current = gallery.templates.filter(key=gallery.template_key)
    by_problem = dict(current.values_list("problem").annotate(n=Count("pk")))
    n_templates = by_problem.pop("", 0)
    n_unusable = sum(by_problem.values())
    return State(
        revision=gallery.revision,
        digest=gallery.digest,
        template_key=gallery.template_key,
        n_people=gallery.n_people,
        n_photos=gallery.n_photos,
        n_templates=n_templates,
        n_unusable=n_unusable,
        n_outdated=max(gallery.n_photos - n_templates - n_unusable, 0),
        is_enrolling=is_enrolling(gallery),
    )


def is_enrolling(gallery: Gallery) -> bool:
    begun = gallery.enrolments.filter(cancelled_at=None, job__isnull=False)
    return begun.exclude(job__state=JobState.DONE).exists()
