"""Notes pinned on a recovered face, and views of it that were saved."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max

from frweb.accounts.models import User
from frweb.cases.selectors import own_membership
from frweb.cases.services import require_annotator
from frweb.core.errors import RefusedError
from frweb.recoveries.models import PinnedNote, Recovery, SavedView
from frweb.recoveries.services import log
from frweb.viewer.bookmarks import check_room


@transaction.atomic
def pin_note(user: User, recovery: Recovery, point: list[float], text: str) -> PinnedNote:
    _lock(user, recovery)
    check_room(recovery.notes.count(), "notes")
    number = recovery.notes.aggregate(last=Max("number", default=0))["last"] + 1
    note = PinnedNote.objects.create(recovery=recovery, author=user, number=number, point=point, text=text)
    log(user, "recovery.note_pinned", recovery, f"Pinned {note} on {recovery}", note=text, point=point)
    return note


@transaction.atomic
def change_note(user: User, note: PinnedNote, text: str) -> None:
    _require_author(user, note)
    before, note.text = note.text, text
    note.save(update_fields=["text"])
    words = f"Changed {note} on {note.recovery}"
    log(user, "recovery.note_changed", note.recovery, words, before=before, note=text)


@transaction.atomic
def save_view(user: User, recovery: Recovery, **fields: Any) -> SavedView:  # noqa: ANN401
    _lock(user, recovery)
    check_room(recovery.views.count(), "saved views")
    view = SavedView.objects.create(recovery=recovery, author=user, **fields)
    log(user, "recovery.view_saved", recovery, f"Saved {view} of {recovery}")
    return view


@transaction.atomic
def remove(user: User, row: PinnedNote | SavedView) -> None:
    _require_author(user, row)
    action = "recovery.note_deleted" if isinstance(row, PinnedNote) else "recovery.view_deleted"
    log(user, action, row.recovery, f"Deleted {row} of {row.recovery}")
    row.delete()


def _lock(user: User, recovery: Recovery) -> None:
    require_annotator(user, recovery.case)
    if Recovery.objects.select_for_update(no_key=True).get(pk=recovery.pk).summary is None:
        raise RefusedError(f"{recovery} has not finished.")


def _require_author(user: User, row: PinnedNote | SavedView) -> None:
    require_annotator(user, row.recovery.case)
    if not row.may_be_changed_by(own_membership(user, row.recovery.case)):
        raise PermissionDenied("Only its author, or an owner of the case, can change that.")
