"""What leads change about the people of a project."""

from contextlib import suppress

from django.db import transaction

from annotate import activity
from annotate.assignment import steering
from annotate.errors import DomainError
from annotate.models import Member, User
from annotate.models.work import COUNTED, State
from annotate.people.links import new_reset_path
from annotate.screening.candidates import screening_work


def change_member(
    lead: Member, person: Member, *, is_lead: bool, is_annotator: bool, cap: int | None
) -> None:
    if not (is_lead or is_annotator):
        raise DomainError("Give at least one role. To remove someone, end their access.")
    roles = " and ".join(name for name, has in (("lead", is_lead), ("annotator", is_annotator)) if has)
    description = (
        f"made {person.name} {roles}, with {'no cap of their own' if cap is None else f'a cap of {cap}'}"
    )
    _change(lead, person, description, is_lead=is_lead, is_annotator=is_annotator, cap=cap)


def set_access(lead: Member, person: Member, *, is_active: bool) -> None:
    """Submitted work goes on counting. Open seats are released, and their drafts kept."""
    _change(
        lead,
        person,
        f"{'restored' if is_active else 'ended'} the access of {person.name}",
        is_active=is_active,
    )


def _change(lead: Member, person: Member, description: str, **values: object) -> None:
    with transaction.atomic():
        lead.project.lock()  # two leads must not remove each other at the same moment
        person.lock()
        if person.user_id is None:
            raise DomainError(f"{person.name} stands for imported work, and has no account.")
        if all(getattr(person, name) == value for name, value in values.items()):
            return
        Member.objects.filter(pk=person.pk).update(**values)
        if person.is_lead and not lead.project.members.filter(is_lead=True, is_active=True).exists():
            raise DomainError("A project cannot lose its last lead. Make someone else a lead first.")
        if (
            person.is_lead and values.get("is_lead") is False
        ):  # their reference marks stand, out of their reach
            screening_work(person).update(state=State.RELEASED)
            Member.objects.filter(pk=person.pk).update(attempt=person.attempt + 1)
        activity.log(lead.project, lead, "access", description)
    person.refresh_from_db()
    if not person.may_annotate:
        steering.release_seats(lead, person.assignments.live().filter(state=State.OPEN))


def replace_dropout(lead: Member, dropout: Member, successor: Member) -> tuple[int, int]:
    """End their access and hand their open seats over. Gives those handed over, and those left free."""
    if successor == dropout or not (successor.may_annotate and successor.user_id):
        raise DomainError("Choose another approved annotator.")
    items = [seat.item for seat in dropout.assignments.live().filter(state=State.OPEN).select_related("item")]
    set_access(lead, dropout, is_active=False)
    Member.objects.filter(pk=successor.pk, preferred_seat=None).update(preferred_seat=dropout.preferred_seat)
    successor.refresh_from_db()
    handed, _ = steering.assign_evenly(
        lead, lead.project.items.filter(pk__in=[i.pk for i in items]), [successor]
    )
    activity.log(lead.project, lead, "reassigned", f"replaced {dropout.name} with {successor.name}")
    return handed, len(items) - handed


def exclude_work(lead: Member, person: Member) -> int:
    excluded = 0
    for assignment in person.assignments.live().filter(state__in=COUNTED):
        with suppress(DomainError):  # another lead was first
            steering.exclude(lead, assignment)
            excluded += 1
    return excluded


def restore_work(lead: Member, person: Member) -> tuple[int, int]:
    """Gives how many submissions came back, and how many found no free seat."""
    excluded = list(person.assignments.filter(state=State.EXCLUDED))
    restored = 0
    for assignment in excluded:
        with suppress(DomainError):
            steering.restore(lead, assignment)
            restored += 1
    return restored, len(excluded) - restored


def resettable_account(lead: Member, person: Member) -> User | None:
    """A reset link opens the whole account, so a lead gets one only where it reaches nothing else."""
    user = person.user
    if user is None or lead.is_annotator or person.is_lead or user.can_create_projects:
        return None
    return None if user.memberships.exclude(pk=person.pk).exists() else user


def reset_link(lead: Member, person: Member) -> str:
    if (user := resettable_account(lead, person)) is None:
        raise DomainError("Only the operator can make a reset link for this account.")
    activity.log(lead.project, lead, "access", f"made a password reset link for {person.name}")
    return new_reset_path(user)
