from django.db.models import QuerySet

from frweb.accounts.models import User
from frweb.evidence.models import Face
from frweb.examinations.models import Examination, Verification
from frweb.examinations.selectors import assignments, own_drafts, same_photos
from frweb.jobs.models import State
from frweb.recoveries import face_models
from frweb.recoveries.models import Recovery
from frweb.recoveries.selectors import recoveries_in_full


def recovery_of(user: User, face: Face) -> Recovery | None:
    """An evenly lit, up-to-date recovery of this face, finished if there is one.

    Never one of several photos, since another of them may be the questioned one.
    """
    model = face_models.installed_in_use()
    sha256 = model.file.sha256 if model else face_models.built_in().sha256
    made = recoveries_in_full(user).filter(inputs__face=face, model_sha256=sha256, settings__even_light=True)
    alone = made.exclude(job__state=State.FAILED).exclude(inputs__number=2)
    current = [each for each in alone if not each.inputs.all()[0].has_changed]
    return min(current, key=lambda each: each.job.is_pending, default=None)


def assignments_of_pair(user: User, examination: Examination) -> QuerySet[Verification]:
    """Whatever became of them, and in whichever case."""
    return assignments(user).filter(examination__in=Examination.objects.filter(same_photos(examination)))


def why_no_geodesic(user: User, examination: Examination) -> str:
    """Empty if the user may see it."""
    if assignments_of_pair(user, examination).exists():
        return "A morph biases the eye, so it is never shown to a verifier of these photos."
    if not examination.is_signed:
        return "A morph biases the eye, so it is shown only once the examination is signed."
    if draft := own_drafts(user).filter(same_photos(examination)).first():
        return f"A morph biases the eye, and you have yet to sign {draft}, of the same photos."
    return ""
