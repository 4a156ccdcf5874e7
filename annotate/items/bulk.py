"""Changes to a selection of traces. Each gives how many changed; the others stay as they are."""

from collections.abc import Sequence

from django.db import transaction

from annotate import activity
from annotate.importing.items import next_number
from annotate.models import Item, Member
from annotate.projects.services import check_slug
from traces.wording import counted

_NAMES_LOGGED = 20


def move_to_split(lead: Member, item_ids: Sequence[int], split: str) -> int:
    """A trace that has been assigned keeps its split and number."""
    check_slug(split, "split")
    with transaction.atomic():
        moved = [item for item in _locked(lead, item_ids) if not item.is_fixed and item.split != split]
        _log(lead, moved, f"moved to the split {split}")
        for number, item in enumerate(moved, next_number(lead.project, split)):
            item.split, item.number = split, number
        Item.objects.bulk_update(moved, ["split", "number"], batch_size=200)
    return len(moved)


@transaction.atomic
def set_status(lead: Member, item_ids: Sequence[int], status: str) -> int:
    """A trace in which someone holds a seat cannot become a screening trace."""
    changed = [
        item
        for item in _locked(lead, item_ids)
        if item.status != status and not (status == Item.Status.SCREENING and item.seats_taken)
    ]
    for item in changed:
        item.status = status
    Item.objects.bulk_update(changed, ["status"], batch_size=200)
    verbs = {"study": "returned to the study", "screening": "chose for screening", "withdrawn": "withdrew"}
    _log(lead, changed, verbs[status])
    return len(changed)


@transaction.atomic
def set_priority(lead: Member, item_ids: Sequence[int], priority: int) -> int:
    changed = [item for item in _locked(lead, item_ids) if item.priority != priority]
    for item in changed:
        item.priority = priority
    Item.objects.bulk_update(changed, ["priority"], batch_size=200)
    _log(lead, changed, f"gave {Item.Priority(priority).label.lower()} priority to")
    return len(changed)


def _locked(lead: Member, item_ids: Sequence[int]) -> list[Item]:
    lead.project.lock()
    found = lead.project.items.select_for_update(no_key=True).in_bulk(item_ids)
    return [found[pk] for pk in dict.fromkeys(item_ids) if pk in found]


def _log(lead: Member, items: Sequence[Item], verb: str) -> None:
    if items:
        names = ", ".join(map(str, items[:_NAMES_LOGGED])) + (", …" if len(items) > _NAMES_LOGGED else "")
        activity.log(lead.project, lead, "traces", f"{verb} {counted(len(items), 'trace')}: {names}")
