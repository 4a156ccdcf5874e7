"""A candidate's way through screening, and the lead's decision."""

from django.db import transaction

from annotate import activity
from annotate.errors import ARCHIVED, DomainError
from annotate.models import Assignment, Item, Member, Project
from annotate.models.items import ItemQuerySet
from annotate.models.work import LIVE, AssignmentQuerySet, State

DECISIONS = {"approve": "approved", "reject": "rejected", "retry": "allowed a retry for"}


def screening_items(project: Project) -> ItemQuerySet:
    return Item.objects.filter(project=project, status=Item.Status.SCREENING).order_by("split", "number")


def screening_work(member: Member) -> AssignmentQuerySet:
    """Of the current attempt."""
    return Assignment.objects.filter(
        member=member, seat=None, state__in=LIVE, item__status=Item.Status.SCREENING
    )


@transaction.atomic
def next_screening(candidate: Member) -> Assignment | None:
    candidate.lock()
    if not (candidate.is_candidate and candidate.background and candidate.guideline_read):
        raise DomainError("State your background and read the guideline first.")
    work = screening_work(candidate)
    if assignment := work.editable().order_by("pk").first():
        return assignment
    item = screening_items(candidate.project).exclude(pk__in=work.values("item")).first()
    return start_screening(candidate, item) if item else None


def start_screening(member: Member, item: Item) -> Assignment:
    """The caller holds the member's lock."""
    item.lock()
    if item.status != Item.Status.SCREENING:
        raise DomainError(f"{item} is not used for screening.")
    item.is_fixed = True
    item.save(update_fields=["is_fixed"])
    return Assignment.objects.create(item=item, member=member, seat=None, attempt=member.attempt)


@transaction.atomic
def keep_notes(candidate: Member, notes: str, *, before: str) -> None:
    """`before` is what the page showed. Notes that somebody saved since then are kept beside these."""
    candidate.lock()
    if notes not in (before, candidate.interview_notes):
        others = candidate.interview_notes if candidate.interview_notes != before else ""
        candidate.interview_notes = "\n\n".join(filter(None, (others, notes)))
        candidate.save(update_fields=["interview_notes"])


@transaction.atomic
def decide(lead: Member, candidate: Member, decision: str, reason: str) -> None:
    candidate.lock()
    if lead.project.is_archived:
        raise DomainError(ARCHIVED)
    if decision not in DECISIONS or not reason.strip():
        raise DomainError("Choose a decision, and give its reason.")
    if not (candidate.is_annotator and candidate.user_id) or candidate.status == Member.Status.APPROVED:
        raise DomainError(f"{candidate.name} is not waiting for a decision.")
    is_direct = (
        decision == "approve" and not candidate.assignments.filter(seat=None, latest__isnull=False).exists()
    )
    if decision == "retry":
        screening_work(candidate).update(state=State.RELEASED)
        candidate.attempt += 1
    statuses = {"approve": Member.Status.APPROVED, "reject": Member.Status.REJECTED}
    candidate.status, candidate.decision_reason = statuses.get(decision, Member.Status.CANDIDATE), reason
    candidate.save(update_fields=["status", "decision_reason", "attempt"])
    how = " directly, with no screening" if is_direct else ""
    kind = "approved" if decision == "approve" else "screened"
    activity.log(lead.project, lead, kind, f"{DECISIONS[decision]} {candidate.name}{how}: {reason}")
