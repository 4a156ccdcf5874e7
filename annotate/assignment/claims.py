"""Which trace a person gets next."""

import hashlib
from collections import Counter

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotate.assignment.seats import free_seat, take_seat
from annotate.errors import DomainError
from annotate.models import Assignment, Exposure, Item, Member
from annotate.models.items import SHUFFLE_RANGE, ItemQuerySet


def open_to(member: Member) -> ItemQuerySet:
    """The items in which this person could take a seat now."""
    return (
        Item.objects.in_study()
        .filter(project_id=member.project_id, seats_taken__lt=member.project.panel_size)
        .exclude(Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member)))
        .exclude(Exists(Exposure.objects.filter(item=OuterRef("pk"), member=member)))
    )


def claim_next(member: Member) -> Assignment | None:
    """Resume unfinished work, or else take a seat. None when nothing is left for this person."""
    _choose_preferred_seat(member)
    # Each round that fails lost its item to somebody else, so the loop ends. A transaction a round
    # means that nobody ever waits for one item while holding another.
    while True:
        with transaction.atomic():
            member.lock()
            if not member.may_annotate:
                raise DomainError("A lead has to approve you before you can annotate.")
            unfinished = member.assignments.editable().filter(item__status=Item.Status.STUDY)
            if assignment := unfinished.order_by("pk").first():
                return assignment
            if (item := _next_item(member)) is None:
                return None
            item.lock()
            if item.status == Item.Status.STUDY and (seat := free_seat(item, member)):
                return take_seat(item, member, seat)


def _next_item(member: Member) -> Item | None:
    """The fullest items first, so that agreement appears early; among them, an order of the person's own."""
    turn = f"{member.pk}:{member.assignments.count()}".encode()
    pivot = int.from_bytes(hashlib.sha256(turn).digest()[:8]) % SHUFFLE_RANGE
    for taken in reversed(range(member.project.panel_size)):
        items = open_to(member).filter(seats_taken=taken).order_by("shuffle_key")
        if (
            item := items.filter(shuffle_key__gte=pivot).first()
            or items.filter(shuffle_key__lt=pivot).first()
        ):
            return item
    return None


def _choose_preferred_seat(member: Member) -> None:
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
