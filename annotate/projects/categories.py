"""Categories keep their ids for good, so they can be renamed and retired under existing marks."""

import json

from django.db import transaction

from annotate import activity, bundled
from annotate.errors import DomainError
from annotate.models import Category, Member
from annotate.projects.guideline import announce

PRESETS = {"mpbench": "MP-Bench's nine", "mast": "MAST's fourteen"}


def preset_categories(preset: str) -> list[dict[str, str]]:
    if preset not in PRESETS:
        raise DomainError("There is no such preset.")
    entries: list[dict[str, str]] = json.loads(
        (bundled.FIXTURES / "categories" / f"{preset}.json").read_bytes()
    )
    return entries


@transaction.atomic
def save_category(
    lead: Member, category: Category | None, *, name: str, definition: str, example: str
) -> None:
    lead.project.lock()
    others = [other for other in lead.project.categories.all() if other != category]
    if any(other.name.casefold() == name.casefold() for other in others):
        raise DomainError(f"There is a category {name!r} already, perhaps a retired one.")
    if category is None:
        category = Category(project=lead.project, position=max((c.position for c in others), default=0) + 1)
        change = f"added the category {name}"
    elif (category.name, category.definition, category.example) == (name, definition, example):
        return
    elif category.name != name:
        change = f"renamed the category {category.name} to {name}"
    else:
        change = f"reworded the category {name}"
    category.name, category.definition, category.example = name, definition, example
    category.save()
    _changed(lead, change)


@transaction.atomic
def set_retired(lead: Member, category: Category, retired: bool) -> None:
    lead.project.lock()
    if retired and not lead.project.categories.filter(is_retired=False).exclude(pk=category.pk).exists():
        raise DomainError("A project needs at least one category.")
    if lead.project.categories.filter(pk=category.pk, is_retired=not retired).update(is_retired=retired):
        _changed(lead, f"{'retired' if retired else 'brought back'} the category {category.name}")


@transaction.atomic
def move_category(lead: Member, category: Category, by: int) -> None:
    lead.project.lock()
    order = list(lead.project.categories.filter(is_retired=False))
    if category not in order or not 0 <= (place := order.index(category) + by) < len(order):
        return
    order.insert(place, order.pop(place - by))
    for position, entry in enumerate(order):
        entry.position = position
    Category.objects.bulk_update(order, ["position"])
    _changed(lead, f"moved the category {category.name} to key {place + 1}")


@transaction.atomic
def use_preset(lead: Member, preset: str) -> None:
    """The others are retired. One of the same name is the same category, and keeps its wording."""
    entries = preset_categories(preset)
    lead.project.lock()
    known = {category.name.casefold(): category for category in lead.project.categories.all()}
    lead.project.categories.update(is_retired=True)
    for position, entry in enumerate(entries):
        category = known.get(entry["name"].casefold()) or Category(project=lead.project, **entry)
        category.position, category.is_retired = position, False
        category.save()
    _changed(lead, f"switched the categories to {PRESETS[preset]}")


def _changed(lead: Member, change: str) -> None:
    activity.log(lead.project, lead, "guideline", change)
    announce(lead.project, f"{change[0].upper()}{change[1:]}.")
