"""Threads of comments on a face."""

import re
from collections.abc import Collection, Iterator

from django.db import transaction

from frweb.accounts.models import User
from frweb.annotations.selectors import working_line
from frweb.audit.services import record
from frweb.cases.services import require_annotator
from frweb.core.errors import RefusedError
from frweb.core.locks import lock
from frweb.evidence.models import Face
from frweb.notifications.services import notify
from frweb.reviews.models import Comment, name_of, page_of_team
from frweb.reviews.selectors import members

MOST_COMMENTS = 500
_MENTION = re.compile(r"(?<![\w@])@([\w.@+-]{1,160})")


@transaction.atomic
def start_thread(
    user: User, face: Face, text: str, x: float | None = None, y: float | None = None, is_return: bool = False
) -> Comment:
    _prepare(user, face, is_limited=not is_return)
    width, height = face.exhibit.pixel_size
    if (x is None) != (y is None):
        raise RefusedError("A spot needs both x and y.")
    if x is not None and y is not None and not (-0.5 <= x <= width - 0.5 and -0.5 <= y <= height - 0.5):
        raise RefusedError(f"The spot is outside the photo of {width} x {height} pixels.")
    number = face.comments.filter(thread=None).count() + 1
    comment = Comment(face=face, number=number, author=user, text=text, x=x, y=y, is_return=is_return)
    # A return tells the assignees by itself.
    assignees = [] if is_return else [task.assignee for task in face.tasks.filter(line=None)]
    return _post(comment, assignees, "commented on")


@transaction.atomic
def reply(user: User, thread: Comment, text: str) -> Comment:
    _prepare(user, thread.face)
    earlier = [thread.author, *(each.author for each in thread.replies.all())]
    comment = Comment(face=thread.face, thread=thread, author=user, text=text)
    return _post(comment, earlier, f"replied to comment {thread.number} on")


@transaction.atomic
def set_resolved(user: User, thread: Comment, is_resolved: bool) -> None:
    face = thread.face
    require_annotator(user, face.exhibit.case)
    if is_resolved == (thread.resolved_by is not None):
        return
    thread.resolved_by = user if is_resolved else None
    thread.save(update_fields=["resolved_by"])
    verb, url = "resolved" if is_resolved else "reopened", page_of_team(face)
    what = f"comment {thread.number} on {name_of(face)}"
    record(user, f"comment.{verb}", face.exhibit.case_id, thread.id, f"{verb.capitalize()} {what}", url)
    notify(user, [thread.author], face.exhibit.case_id, f"{verb} your {what}", url)


def find_mentions(text: str, usernames: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and username of each @name of one of these users."""
    known = {name.lower(): name for name in usernames}
    for match in _MENTION.finditer(text):
        # A name may end in a full stop, and so may the sentence.
        for name in (match[1], match[1].removesuffix("."), match[1].rstrip(".@+-")):
            if name.lower() in known:
                yield match.start(), match.start(1) + len(name), known[name.lower()]
                break


def _prepare(user: User, face: Face, is_limited: bool = True) -> None:
    require_annotator(user, face.exhibit.case)
    lock(face)
    if working_line(user, face):
        raise RefusedError("You are annotating this face independently. You can comment when the round ends.")
    if is_limited and face.comments.count() >= MOST_COMMENTS:
        raise RefusedError(f"A face holds {MOST_COMMENTS} comments at most.")


def _post(comment: Comment, followers: list[User], verb: str) -> Comment:
    """Someone who annotates the face independently may not read it yet, so the log leaves out its words."""
    face, user = comment.face, comment.author
    people = {person.username: person for person in members(face.exhibit.case)}
    comment.mentions = sorted({name for _, _, name in find_mentions(comment.text, people)})
    comment.save()
    case_id, what, url = face.exhibit.case_id, name_of(face), page_of_team(face)
    mentioned = {people[name] for name in comment.mentions}
    blind = {line.user for line in face.lines.filter(is_open=True).select_related("user")}
    for told, deed in ((mentioned, "mentioned you on"), (set(followers) - mentioned, verb)):
        notify(user, told - blind, case_id, f"{deed} {what}", url, comment.text)
        notify(user, told & blind, case_id, f"{deed} {what}", url)
    if not comment.is_return:
        record(user, "comment.added", case_id, comment.id, f"{verb.capitalize()} {what}", url)
    return comment
