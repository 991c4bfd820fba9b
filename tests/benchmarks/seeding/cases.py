"""Cases as a unit leaves them: photos, revisions, tasks, approvals, comments, recoveries and their logs."""

import json
import random
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from frweb.accounts.models import User
from frweb.annotations.models import Origin, Revision
from frweb.audit.models import Chain
from frweb.cases.models import Case, Membership, Role, Tag
from frweb.core.searching import folded
from frweb.notifications.models import Notification
from frweb.recoveries.models import Recovery
from frweb.reviews.models import Approval, Comment, Stage, Task
from tests.benchmarks.seeding.copying import Copier
from tests.benchmarks.seeding.logs import Log

MEMBERS = 5
SUBJECTS = ("Burglary", "Robbery", "Fraud", "Missing person", "Assault", "Theft")
# Of every ten photos in a case, by their place in it.
OPENED, EDITED, RECOVERED = {0, 1, 2, 3, 4, 5, 6, 8}, {0, 1, 3, 4, 6}, {0, 3, 6}
SAVES_OF_AN_EDITED_FACE = 3
SHARE_OF_TASKS_DUE = SHARE_OF_TASKS_IN_REVIEW = 0.05
SHARE_UNREAD = 0.1


class Original:
    """A real recovery with all that led to it."""

    def __init__(self, recovery: Recovery, copier: Copier) -> None:
        self.recovery, self.input = recovery, recovery.inputs.get()
        self.face, self.exhibit = self.input.face, self.input.face.exhibit
        self.automatic = self.face.revisions.get(origin=Origin.AUTOMATIC)
        self.outputs = list(recovery.outputs.select_related("file"))
        self.photo, self.summary = copier.read(self.exhibit.original), json.dumps(recovery.summary)
        self.edits = [self._edit(number) for number in range(2, 2 + SAVES_OF_AN_EDITED_FACE)]

    def _edit(self, number: int) -> Revision:
        points = [
            point | {"x": round(point["x"] + 0.5, 2), "placed": True} if index < number - 1 else point
            for index, point in enumerate(self.automatic.points)
        ]
        return Revision(
            number=number,
            origin=Origin.EDIT,
            points=points,
            changed_points=list(range(number - 1)),
            is_interim=number <= SAVES_OF_AN_EDITED_FACE,
        )


@dataclass(frozen=True)
class _Place:
    """Where a face was put."""

    case: uuid.UUID
    members: list[User]
    log: Log
    at: datetime
    name: str
    face: uuid.UUID


class Cases:
    def __init__(self, copier: Copier, users: list[User]) -> None:
        self.copier, self.users, self.chance = copier, users, random.Random(0)
        self.originals = [Original(each, copier) for each in Recovery.objects.order_by("number")]
        self.case, self.member, self.tag, self.chain = Case(), Membership(), Tag(), Chain()
        self.task, self.approval = Task(), Approval(is_own_work=False)
        self.comment, self.notification = Comment(number=1), Notification()

    def add(self, number: int, n_photos: int, at: datetime) -> None:
        members = [self.users[(number + step * step) % len(self.users)] for step in range(MEMBERS)]
        members, subject = list(dict.fromkeys(members)), self.chance.choice(SUBJECTS)
        reference, title = f"{at.year}/{number:05}", f"{subject} {number}"
        case = self.copier.add(
            self.case,
            reference=reference,
            title=title,
            search_text=folded(f"{reference}\n{title}\n\n"),
            created_by_id=members[0].pk,
            created_at=at,
        )
        self.copier.add(self.tag, case_id=case, name=subject.lower(), search_text=subject.lower())
        log = Log(self.copier, Chain(case_id=case))
        log.add(members[0], "case.created", case, "Created the case", at)
        for user in members:
            role = Role.OWNER if user == members[0] else Role.EXAMINER
            self.copier.add(self.member, case_id=case, user_id=user.pk, role=role.value, created_at=at)
        for index in range(n_photos):
            # The newest photos are those of the first page, so they are counted from there.
            place = _Place(case, members, log, at + timedelta(minutes=index), f"{index}.jpg", uuid.uuid4())
            self._add_photo(place, n_photos - 1 - index)
        self.copier.add(self.chain, case_id=case, length=log.chain.length, sha256=log.chain.sha256)

    def _add_photo(self, place: _Place, index: int) -> None:
        add, link, like = self.copier.add, self.copier.link, self.originals[index % len(self.originals)]
        exhibit, owner = uuid.uuid4(), place.members[0]
        # Bytes after a JPEG's end change its hash and no pixel, so the copies are no duplicates.
        original, sha256 = self.copier.write(like.exhibit.original, like.photo + exhibit.bytes)
        assert like.exhibit.preview
        add(
            like.exhibit,
            id=exhibit,
            case_id=place.case,
            name=place.name,
            original_id=original,
            preview_id=link(like.exhibit.preview),
            job_id=add(
                like.exhibit.job, arguments=json.dumps({"exhibit": str(exhibit)}), created_at=place.at
            ),
            uploaded_by_id=owner.pk,
            created_at=place.at,
        )
        add(like.face, id=place.face, exhibit_id=exhibit, crop_id=link(like.face.crop))
        url = f"/exhibits/{exhibit}/"
        place.log.add(owner, "exhibit.added", exhibit, f"Added {place.name}", place.at, url)
        for user in place.members:
            place.log.add(
                user, "preview.viewed", exhibit, f"Was sent a thumbnail of {place.name}", place.at, url
            )
        if index % 10 in OPENED:
            mask = add(like.automatic.mask, face_id=place.face)
            first = add(like.automatic, face_id=place.face, mask_id=mask, created_at=place.at)
            if index % 10 in RECOVERED:
                self._add_recovery(place, like, index + 1, first, sha256)
            if index % 10 in EDITED:
                self._add_work(place, like, mask)

    def _add_work(self, place: _Place, like: Original, mask: uuid.UUID) -> None:
        add, url = self.copier.add, f"/faces/{place.face}/annotate/"
        author, reviewer = self.chance.choice(place.members[1:] or place.members), place.members[0]
        for edit in like.edits:
            at = place.at + timedelta(seconds=edit.number)
            last = add(edit, face_id=place.face, mask_id=mask, author_id=author.pk, created_at=at)
            place.log.add(author, "annotation.saved", place.face, f"Edited {place.name}, face 1", at, url)
        task: dict[str, object] = {
            "face_id": place.face,
            "assignee_id": author.pk,
            "assigned_by_id": reviewer.pk,
        }
        self._tell(place, reviewer, author, "assigned")
        if (lot := self.chance.random()) < SHARE_OF_TASKS_DUE:
            add(self.task, **task, created_at=place.at)
            return
        task["is_settled"] = is_approved = lot > SHARE_OF_TASKS_DUE + SHARE_OF_TASKS_IN_REVIEW
        add(self.task, **task, created_at=place.at, stage=Stage.HANDED_IN.value, handed_in_id=last)
        add(self.comment, face_id=place.face, author_id=author.pk, text="The jaw is hard to place.")
        self._tell(place, author, reviewer, "handed in")
        if is_approved:
            add(self.approval, revision_id=last, reviewer_id=reviewer.pk)
            self._tell(place, reviewer, author, "approved")

    def _tell(self, place: _Place, actor: User, user: User, deed: str) -> None:
        text, url = f"{deed} {place.name}, face 1", f"/faces/{place.face}/annotate/"
        place.log.add(actor, f"task.{deed.replace(' ', '_')}", place.face, text.capitalize(), place.at, url)
        self.copier.add(
            self.notification,
            user_id=user.pk,
            actor_id=actor.pk,
            case_id=place.case,
            text=text,
            url=url,
            is_read=self.chance.random() > SHARE_UNREAD,
            created_at=place.at,
        )

    def _add_recovery(
        self, place: _Place, like: Original, number: int, revision: uuid.UUID, sha256: str
    ) -> None:
        add, recovery, user = self.copier.add, uuid.uuid4(), self.chance.choice(place.members)
        summary = like.summary.replace(like.exhibit.original.sha256, sha256)
        summary = summary.replace(str(like.automatic.pk), str(revision))
        add(
            like.recovery,
            id=recovery,
            case_id=place.case,
            number=number,
            requested_by_id=user.pk,
            summary=summary,
            job_id=add(
                like.recovery.job, arguments=json.dumps({"recovery": str(recovery)}), created_at=place.at
            ),
            created_at=place.at,
        )
        add(like.input, recovery_id=recovery, face_id=place.face, revision_id=revision)
        for output in like.outputs:
            if output.name == "result.json":
                file, _ = self.copier.write(output.file, summary.encode())
            else:
                file = self.copier.link(output.file)
            add(output, recovery_id=recovery, file_id=file)
        for deed in ("started", "finished", "downloaded", "downloaded"):
            text = f"{deed.capitalize()} Recovery {number}"
            place.log.add(user, f"recovery.{deed}", recovery, text, place.at, f"/recoveries/{recovery}/")
