"""Reference marks for screening traces, and a candidate's marks beside them."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction

from annotate import activity
from annotate.models import Assignment, Item, Mark, Member, ReferenceLabel
from annotate.screening.candidates import screening_items, screening_work, start_screening
from annotate.workspace.submissions import make_reference


@dataclass(frozen=True)
class Said:
    category: str
    reason: str
    ideal_action: str


@dataclass(frozen=True)
class Row:
    step: int
    reference: Said | None
    candidate: Said | None

    @property
    def verdict(self) -> str:
        return "extra" if self.reference is None else "missed" if self.candidate is None else "found"

    @property
    def same_category(self) -> bool | None:
        if self.reference and self.candidate and self.reference.category:
            return self.reference.category.casefold() == self.candidate.category.casefold()
        return None


@dataclass(frozen=True)
class Comparison:
    work: Assignment
    has_reference: bool
    rows: list[Row]


@dataclass(frozen=True)
class Attempt:
    number: int
    comparisons: list[Comparison]

    @property
    def counts(self) -> dict[str, int]:
        """Over the traces that have a reference: without one, nothing is missed or extra."""
        rows = [row for comparison in self.comparisons if comparison.has_reference for row in comparison.rows]
        counts = {
            verdict: sum(row.verdict == verdict for row in rows) for verdict in ("found", "missed", "extra")
        }
        categories = [row.same_category for row in rows if row.same_category is not None]
        return counts | {"same_category": sum(categories), "with_category": len(categories)}

    @property
    def f1(self) -> float | None:
        counts = self.counts
        total = 2 * counts["found"] + counts["missed"] + counts["extra"]
        return 2 * counts["found"] / total if total else None

    @property
    def seconds(self) -> int:
        return sum(comparison.work.active_seconds for comparison in self.comparisons)


@transaction.atomic
def use_own_marks(lead: Member, item: Item) -> Assignment:
    lead.lock()
    own = screening_work(lead).filter(item=item).first() or start_screening(lead, item)
    if own.latest_id:  # otherwise submitting does it, and the present reference stands until then
        make_reference(own)
    return own


def use_imported_labels(lead: Member, item: Item) -> None:
    if screening_items(lead.project).filter(pk=item.pk).exclude(reference=None).update(reference=None):
        activity.log(lead.project, lead, "screened", f"made the imported labels the reference for {item}")


def attempts(candidate: Member) -> list[Attempt]:
    """The newest first."""
    submitted = candidate.assignments.filter(
        seat=None, latest__isnull=False, item__status=Item.Status.SCREENING
    )
    work = list(
        submitted.select_related("item__reference", "latest").order_by(
            "-attempt", "item__split", "item__number"
        )
    )
    references = [entry.item.reference.latest_id for entry in work if entry.item.reference]
    marks: dict[int | None, dict[int, Said]] = defaultdict(dict)
    wanted = [pk for pk in (*(entry.latest_id for entry in work), *references) if pk]
    for mark in Mark.objects.filter(submission__in=wanted).select_related("category"):
        name = mark.category.name if mark.category else ""
        marks[mark.submission_id][mark.position] = Said(name, mark.reason, mark.ideal_action)
    labels: dict[int, dict[int, Said]] = defaultdict(dict)
    for label in ReferenceLabel.objects.filter(item__in=[entry.item_id for entry in work]):
        if label.step is not None:
            labels[label.item_id][label.step] = Said(label.category, label.reason, label.ideal_action)

    by_attempt = defaultdict(list)
    for entry in (entry for entry in work if entry != entry.item.reference):
        own, theirs = entry.item.reference, marks[entry.latest_id]
        reference = marks[own.latest_id] if own else labels[entry.item_id]
        rows = [Row(step, reference.get(step), theirs.get(step)) for step in sorted({*reference, *theirs})]
        by_attempt[entry.attempt].append(Comparison(entry, bool(own.latest_id if own else reference), rows))
    return [Attempt(number, comparisons) for number, comparisons in by_attempt.items()]
