from rest_framework import serializers

from frweb.core.fields import CappedList
from frweb.jobs.serializers import JobSerializer
from frweb.reviews.assigning import MOST_FACES
from frweb.reviews.importing import OUTCOMES
from frweb.reviews.models import Approval, Comment, Import, Round, State, Task, page_of_team


class TaskSerializer(serializers.ModelSerializer):
    assignee = serializers.CharField()
    assigned_by = serializers.CharField()
    state = serializers.ChoiceField(State.choices)
    is_independent = serializers.BooleanField(help_text="It is part of an open round.")
    is_stranded = serializers.BooleanField(help_text="Its assignee can no longer do it.")
    page = serializers.SerializerMethodField()

    class Meta:
        model = Task
        fields = (
            *("id", "face", "assignee", "assigned_by", "created_at", "note"),
            *("state", "is_independent", "is_stranded", "page"),
        )

    def get_page(self, task: Task) -> str:
        return page_of_team(task.face)


class TaskFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(State.choices, required=False)


class AssignmentSerializer(serializers.Serializer):
    assignees = CappedList(
        child=serializers.CharField(max_length=150),
        allow_empty=False,
        max_length=100,
        help_text="Usernames. The faces are shared out among them in turn.",
    )
    faces = CappedList(
        child=serializers.UUIDField(),
        required=False,
        allow_empty=False,
        max_length=MOST_FACES,
        help_text=f"If left out, the first {MOST_FACES} that are not assigned.",
    )
    independent = serializers.BooleanField(
        required=False, help_text="Every assignee annotates every face, without seeing the others' work."
    )
    note = serializers.CharField(required=False, allow_blank=True, max_length=500)


class AssignedSerializer(serializers.Serializer):
    tasks = TaskSerializer(many=True)


class ApprovalSerializer(serializers.ModelSerializer):
    reviewer = serializers.CharField()
    sentence = serializers.CharField()

    class Meta:
        model = Approval
        fields = ("id", "revision", "reviewer", "created_at", "is_own_work", "sentence")


class ReviewStatusSerializer(serializers.Serializer):
    revision = serializers.UUIDField(
        source="revision.id", allow_null=True, help_text="The newest that you see."
    )
    tasks = TaskSerializer(many=True)
    approval = ApprovalSerializer(allow_null=True, help_text="The latest. It may be of an earlier revision.")
    is_approved = serializers.BooleanField(help_text="The newest revision is.")
    round = serializers.UUIDField(
        source="round.id", allow_null=True, help_text="The open one, or the last with a consensus."
    )
    can_hand_in = serializers.BooleanField()
    can_take_back = serializers.BooleanField()
    can_approve = serializers.BooleanField()
    can_return = serializers.BooleanField()
    would_be_own_work = serializers.BooleanField()
    previous_face = serializers.UUIDField(allow_null=True, help_text="In your queue.")
    next_face = serializers.UUIDField(allow_null=True)


class SeenRevisionSerializer(serializers.Serializer):
    revision = serializers.UUIDField(help_text="The one that you looked at. It must still be the newest.")


class ReturnSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=4000, help_text="Kept as a comment.")


class ConclusionSerializer(serializers.Serializer):
    without_the_rest = serializers.BooleanField(
        required=False, help_text="Leave out those who have not handed in."
    )


class SpreadSerializer(serializers.Serializer):
    x = serializers.FloatField(help_text="The consensus.")
    y = serializers.FloatField()
    rx = serializers.FloatField(help_text="The ellipse's long radius, at one standard deviation.")
    ry = serializers.FloatField()
    angle = serializers.FloatField(help_text="Of the long radius, in degrees from +x towards +y.")
    sigma = serializers.FloatField(
        help_text="Pixels. Recovery gives less weight to a point with a large one."
    )
    hidden = serializers.BooleanField()


class ContributionSerializer(serializers.Serializer):
    username = serializers.CharField()
    revision = serializers.UUIDField()
    placed = serializers.IntegerField(help_text="How many points they placed. The rest are the model's.")
    furthest = serializers.FloatField(help_text="Pixels from the consensus to their furthest point.")
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(), allow_null=True)
    )


class DisagreementSerializer(serializers.Serializer):
    points = SpreadSerializer(many=True)
    people = ContributionSerializer(many=True)
    mask_overlap = serializers.FloatField(
        allow_null=True, help_text="The share of the hidden areas that all marked."
    )


class RoundSerializer(serializers.ModelSerializer):
    disagreement = DisagreementSerializer(allow_null=True)

    class Meta:
        model = Round
        fields = ("id", "face", "created_at", "is_open", "consensus", "disagreement")


class ReplySerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)
    mentions = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Comment
        fields: tuple[str, ...] = ("id", "author", "created_at", "text", "mentions")


class ThreadSerializer(ReplySerializer):
    resolved_by = serializers.CharField(read_only=True, allow_null=True)
    replies = ReplySerializer(many=True, read_only=True)

    class Meta(ReplySerializer.Meta):
        read_only_fields = ("number", "is_return")
        fields = (*ReplySerializer.Meta.fields, *read_only_fields, "x", "y", "resolved_by", "replies")


class ResolutionSerializer(serializers.Serializer):
    is_resolved = serializers.BooleanField()


class UploadedAnnotationsSerializer(serializers.Serializer):
    # The engine, not DRF, says what is wrong with an empty file.
    file = serializers.FileField(allow_empty_file=True, max_length=255)


class FaceImportSerializer(UploadedAnnotationsSerializer):
    any_name = serializers.BooleanField(
        required=False, help_text="The file is for this photo, whatever it calls it."
    )


class OutcomeSerializer(serializers.Serializer):
    name = serializers.CharField()
    outcome = serializers.ChoiceField(OUTCOMES)
    text = serializers.CharField()
    face = serializers.UUIDField(allow_null=True)


class ImportReportSerializer(serializers.Serializer):
    faces = OutcomeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())


class ImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(help_text="Its stage is the number of faces done.")
    report = ImportReportSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = ("id", "case", "name", "created_at", "n_faces", "job", "report")


class CaseExportSerializer(serializers.Serializer):
    approved_only = serializers.BooleanField(required=False)
