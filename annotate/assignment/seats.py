"""Taking and leaving seats. `Item.seats_taken` changes only here, under the item's lock."""

from django.db import transaction

from annotate import activity
from annotate.errors import DomainError
from annotate.models import Assignment, Draft, Item, Member
from annotate.models.work import State
from annotate.typed_text import checked_text


def take_seat(item: Item, member: Member, seat: int) -> Assignment:
    """The caller holds the item's lock and has checked that the seat is free."""
    earlier = item.assignments.filter(member=member).order_by("pk").last()
    assignment = Assignment.objects.create(item=item, member=member, seat=seat)
    if earlier:  # the person goes on where they left off
        drafts = list(earlier.drafts.all())
        for draft in drafts:
            draft.pk, draft.assignment = None, assignment
        Draft.objects.bulk_create(drafts)
        assignment.seen_steps, assignment.position = earlier.seen_steps, earlier.position
        assignment.save(update_fields=["seen_steps", "position"])
    _recount(item)
    return assignment


def free_seat(item: Item, member: Member) -> int | None:
    """The person's preferred seat if it is free, so that with a fixed panel a folder is one person."""
    taken = set(item.assignments.live().values_list("seat", flat=True))
    free = [seat for seat in range(1, member.project.panel_size + 1) if seat not in taken]
    return member.preferred_seat if member.preferred_seat in free else next(iter(free), None)


def move(assignment: Assignment, state: State, note: str = "") -> None:
    """Change to a state that takes or frees the seat. The caller holds the locks of item and assignment."""
    assignment.state, assignment.note = state, note
    assignment.save(update_fields=["state", "note", "seat"])
    _recount(assignment.item)


@transaction.atomic
def skip(assignment: Assignment, reason: str) -> None:
    """Give the seat up. The drafts stay, and the trace is not offered to this person again."""
    if not (reason := checked_text(reason, "The reason").strip()):
        raise DomainError("Say why you skip this trace.")
    assignment.item.lock()
    assignment.lock()
    if assignment.state == State.SKIPPED:
        return
    if assignment.state != State.OPEN or assignment.seat is None:
        raise DomainError("Only a study trace that you have not submitted can be skipped.")
    move(assignment, State.SKIPPED, reason)
    activity.log(assignment.member.project, assignment.member, "skipped", f"skipped {assignment.item}")


def _recount(item: Item) -> None:
    item.seats_taken = item.assignments.live().count()
    item.is_fixed = True
    item.save(update_fields=["seats_taken", "is_fixed"])
