"""Which traces a release would hold, and why the others are left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from annotate.models import Assignment, Item, Project


@dataclass(frozen=True)
class Contents:
    submissions: dict[int, list[int]]  # by item, in seat order
    left_out: list[tuple[str, int]]


def contents(project: Project) -> Contents:
    by_item: dict[int, list[int]] = defaultdict(list)
    counted = Assignment.objects.counted().filter(item__project=project).order_by("seat")
    for item, submission in counted.values_list("item", "latest"):
        by_item[item].append(submission)

    complete = {}
    reasons: Counter[str] = Counter()
    for item, status in project.items.order_by("split", "number").values_list("pk", "status"):
        submitted = len(by_item[item])
        if status != Item.Status.STUDY:
            reasons["withdrawn" if status == Item.Status.WITHDRAWN else "used for screening"] += 1
        elif submitted < project.panel_size:
            reasons[f"with {submitted} of {project.panel_size} submissions"] += 1
        else:
            complete[item] = by_item[item]
    return Contents(complete, sorted(reasons.items()))


def left_out_sentence(left_out: list[tuple[str, int]]) -> str:
    if not left_out:
        return "No trace is left out."
    total = sum(count for _, count in left_out)
    return f"{total:,} left out: {'; '.join(f'{count:,} {reason}' for reason, count in left_out)}."
