"""What a lead does to seats. Each act is its own transaction, so no two items are ever locked at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotate import activity, visibility
from annotate.assignment.claims import choose_preferred_seat, room_for
from annotate.assignment.seats import free_seat, move, take_seat
from annotate.errors import DomainError
from annotate.models import Assignment, Item, Member
from annotate.models.work import COUNTED, State
from annotate.typed_text import checked_text


def assign(lead: Member, item: Item, person: Member) -> Assignment:
    """By hand, a lead may also give back a trace that the person skipped."""
    choose_preferred_seat(person)
    with transaction.atomic():
        person.lock()
        item.lock()
        if cause := _obstacle(item, person):
            raise DomainError(f"{person.name} cannot get {item}: {cause}.")
        if (seat := free_seat(item, person)) is None:
            raise DomainError(f"{item} has no free seat.")
        activity.log(lead.project, lead, "assigned", f"assigned {item} to {person.name}")
        return take_seat(item, person, seat)


def _obstacle(item: Item, person: Member) -> str:
    earlier = item.assignments.filter(member=person)
    if item.status != Item.Status.STUDY:
        return "it is not in the study"
    if not (person.may_annotate and person.user_id and person.project_id == item.project_id):
        return "they are not an approved annotator"
    if earlier.live().exists():
        return "they hold a seat there"
    if earlier.exclude(seat__isnull=False, state__in=(State.RELEASED, State.SKIPPED)).exists():
        return "they have annotated it before"
    if person.exposures.filter(item=item).exists():
        return "they have seen others' answers for it"
    return "they have reached their cap" if room_for(person) == 0 else ""


def assign_evenly(lead: Member, items: Iterable[Item], people: Sequence[Member]) -> tuple[int, int]:
    """Fill free seats from whoever holds the fewest. Gives the seats filled, and those left free."""
    held = Assignment.objects.live().filter(member__in=people, item__status=Item.Status.STUDY)
    load = Counter(held.values_list("member", flat=True))
    skipped = set(
        Assignment.objects.filter(member__in=people, state=State.SKIPPED).values_list("item", "member")
    )
    filled = left = 0
    for item in items:
        for person in sorted(people, key=lambda person: load[person.pk]):
            if item.seats_taken < lead.project.panel_size and (item.pk, person.pk) not in skipped:
                with suppress(DomainError):
                    assign(lead, item, person)
                    load[person.pk] += 1
                    filled += 1
        left += lead.project.panel_size - item.seats_taken
    return filled, left


@transaction.atomic
def release_seat(lead: Member, assignment: Assignment, idle_for: timedelta | None = None) -> None:
    """The drafts are kept, and come back if the person takes the trace again."""
    _lock(assignment)
    if assignment.state != State.OPEN:
        raise DomainError("Only a seat with no submission can be released.")
    if idle_for is not None and assignment.touched_at > timezone.now() - idle_for:
        raise DomainError("That seat is not idle.")
    move(assignment, State.RELEASED)
    _log(lead, "reassigned", "released the seat of {} on {}", assignment)


def release_seats(lead: Member, seats: Iterable[Assignment], idle_for: timedelta | None = None) -> list[Item]:
    released = []
    for assignment in seats:
        with suppress(DomainError):  # submitted, or worked on, meanwhile
            release_seat(lead, assignment, idle_for)
            released.append(assignment.item)
    return released


def release_idle_seats(lead: Member, days: int) -> int:
    idle_for = timedelta(days=days)
    seats = Assignment.objects.live().filter(item__project=lead.project, state=State.OPEN)
    since = timezone.now() - idle_for
    at_work = Assignment.objects.filter(
        item__project=lead.project, touched_at__gt=since, active_seconds__gt=0
    )
    # A seat that is only waiting its turn in a busy person's queue is not idle.
    idle = seats.filter(touched_at__lte=since).exclude(active_seconds=0, member__in=at_work.values("member"))
    return len(release_seats(lead, idle, idle_for))


@transaction.atomic
def send_back(lead: Member, assignment: Assignment, note: str) -> None:
    """The submission goes on counting until it is replaced."""
    if not (note := checked_text(note, "The note").strip()):
        raise DomainError("Say what the annotator should look at again.")
    _lock(assignment)
    if assignment.state not in COUNTED:
        raise DomainError("Only a submission can be sent back.")
    if not (assignment.member.user_id and assignment.member.may_annotate):
        raise DomainError(f"{assignment.member.name} cannot annotate, so nothing can be sent back to them.")
    if visibility.is_frozen(assignment):
        raise DomainError(f"{assignment.member.name} has seen others' answers, so this submission is final.")
    move(assignment, State.SENT_BACK, note)
    _log(lead, "sent back", "sent the submission of {} on {} back", assignment)


@transaction.atomic
def exclude(lead: Member, assignment: Assignment) -> None:
    """The work stays stored, but leaves figures and later releases, and its seat is free."""
    _lock(assignment)
    if assignment.state not in COUNTED:
        raise DomainError("Only a submission can be excluded.")
    move(assignment, State.EXCLUDED, assignment.note)
    _log(lead, "excluded", "excluded the work of {} on {}", assignment)


@transaction.atomic
def restore(lead: Member, assignment: Assignment) -> None:
    _lock(assignment)
    if assignment.state != State.EXCLUDED:
        raise DomainError("That work is not excluded.")
    screened = assignment.item.assignments.filter(member=assignment.member, seat=None)
    if assignment.item.status == Item.Status.SCREENING or screened.exists():
        raise DomainError(f"{assignment.item} has been used for screening since.")
    if assignment.item.assignments.live().filter(seat=assignment.seat).exists():
        assignment.seat = free_seat(assignment.item, assignment.member)
    if assignment.seat is None:
        raise DomainError(f"{assignment.item} has no free seat for that work to come back into.")
    is_sent_back = assignment.note and not visibility.is_frozen(assignment)
    move(assignment, State.SENT_BACK if is_sent_back else State.SUBMITTED, assignment.note)
    _log(lead, "excluded", "restored the work of {} on {}", assignment)


def _lock(assignment: Assignment) -> None:
    assignment.member.lock()
    assignment.item.lock()
    assignment.lock()
    if assignment.seat is None:
        raise DomainError("Screening work holds no seat.")


def _log(lead: Member, kind: str, sentence: str, assignment: Assignment) -> None:
    activity.log(lead.project, lead, kind, sentence.format(assignment.member.name, assignment.item))
