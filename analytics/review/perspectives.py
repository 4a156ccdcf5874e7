"""What everyone submitted for one trace, step by step."""

from collections import defaultdict
from dataclasses import dataclass

from annotate.models import Item, Mark, ReferenceLabel
from annotate.models.work import COUNTED


@dataclass(frozen=True)
class MarkedStep:
    position: int | None  # none for a reference label that names no step
    marks: list[Mark]
    labels: list[ReferenceLabel]


def perspectives(item: Item) -> tuple[list[MarkedStep], list[str]]:
    """The marked steps, and the names of those who submitted."""
    seats = item.assignments.live().filter(state__in=COUNTED).order_by("seat")
    submitted = dict(seats.values_list("latest", "member__name"))
    marks, labels = defaultdict(list), defaultdict(list)
    found = Mark.objects.filter(submission__in=submitted).select_related(
        "category", "submission__assignment__member"
    )
    for mark in found.order_by("submission__assignment__seat"):
        marks[mark.position].append(mark)
    for label in item.reference_labels.order_by("pk"):
        labels[-1 if label.step is None else label.step].append(label)
    steps = [MarkedStep(None if n < 0 else n, marks[n], labels[n]) for n in sorted({*marks, *labels})]
    return steps, list(submitted.values())
