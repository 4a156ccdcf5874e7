"""Which trace a person gets next."""

import hashlib
from collections import Counter

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotate.assignment.seats import free_seat, take_seat
from annotate.errors import DomainError
from annotate.models import Assignment, Exposure, Item, Member
from annotate.models.items import SHUFFLE_RANGE, ItemQuerySet
from annotate.models.work import State


def open_to(member: Member) -> ItemQuerySet:
    """The items in which this person could take a seat now, one that a lead released included."""
    own = Assignment.objects.filter(item=OuterRef("pk"), member=member)
    return (
        Item.objects.in_study()
        .filter(project_id=member.project_id, seats_taken__lt=member.project.panel_size)
        .exclude(Exists(own.exclude(state=State.RELEASED, seat__isnull=False)))
        .exclude(Exists(Exposure.objects.filter(item=OuterRef("pk"), member=member)))
    )


def room_for(member: Member) -> int | None:
    """How many more traces the person's cap allows; None with no cap."""
    if (cap := member.effective_cap) is None:
        return None
    return max(cap - member.assignments.live().filter(item__status=Item.Status.STUDY).count(), 0)


def left_for(member: Member) -> int:
    if not member.project.is_self_service:
        return 0
    available, room = open_to(member).count(), room_for(member)
    return available if room is None else min(available, room)


def claim_next(member: Member) -> Assignment | None:
    """Resume unfinished work, or else take a seat. None when nothing is left for this person."""
    choose_preferred_seat(member)
    # Each round that fails lost its item to somebody else, so the loop ends. A transaction a round
    # means that nobody ever waits for one item while holding another.
    while True:
        with transaction.atomic():
            member.lock()
            if not member.may_annotate:
                raise DomainError("A lead has to approve you before you can annotate.")
            unfinished = member.assignments.live().editable().filter(item__status=Item.Status.STUDY)
            if assignment := unfinished.order_by("-item__priority", "pk").first():
                return assignment
            if not member.project.is_self_service or room_for(member) == 0:
                return None
            if (item := _next_item(member)) is None:
                return None
            item.lock()
            if item.status == Item.Status.STUDY and (seat := free_seat(item, member)):
                return take_seat(item, member, seat)


def _next_item(member: Member) -> Item | None:
    """By priority, then the fullest first so that agreement appears early, then in an order of one's own."""
    if (best := open_to(member).order_by("-priority", "-seats_taken").first()) is None:
        return None
    turn = f"{member.pk}:{member.assignments.count()}".encode()
    pivot = int.from_bytes(hashlib.sha256(turn).digest()[:8]) % SHUFFLE_RANGE
    equals = (
        open_to(member).filter(priority=best.priority, seats_taken=best.seats_taken).order_by("shuffle_key")
    )
    return equals.filter(shuffle_key__gte=pivot).first() or equals.first() or best


def choose_preferred_seat(member: Member) -> None:
    """Chosen at the first claim, so that people who never annotate use up no seat number."""
    if member.preferred_seat is not None:
        return
    with transaction.atomic():
        project = member.project
        project.lock()
        member.lock()
        if member.preferred_seat is None and member.may_annotate:
            annotators = project.members.filter(is_active=True, is_annotator=True)
            used = Counter(annotators.values_list("preferred_seat", flat=True))
            member.preferred_seat = min(range(1, project.panel_size + 1), key=used.__getitem__)
            member.save(update_fields=["preferred_seat"])
