"""Seats that none of the present annotators can fill, and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from annotate.models import Assignment, Exposure, Item, Project
from annotate.models.work import LIVE, State
from annotate.progress.workload import annotators_of

_EXAMPLES = 5


@dataclass
class Gap:
    reason: str
    seats: int = 0
    traces: int = 0
    examples: list[tuple[str, int]] = field(default_factory=list)


def unfillable(project: Project) -> list[Gap]:
    people = {person.pk: person.effective_cap for person in annotators_of(project)}
    held = Assignment.objects.live().filter(item__project=project, item__status=Item.Status.STUDY)
    load = Counter(held.values_list("member", flat=True))
    room = {pk: None if cap is None else max(cap - load[pk], 0) for pk, cap in people.items()}

    wanting = project.items.in_study().filter(seats_taken__lt=project.panel_size)
    barred: dict[int, dict[int, str]] = defaultdict(dict)
    for item, person in Exposure.objects.filter(item__in=wanting).values_list("item", "member"):
        barred[item][person] = "saw the answers"
    causes = dict.fromkeys(LIVE, "with a seat there already") | {
        State.SKIPPED: "skipped",
        State.EXCLUDED: "excluded",
    }
    earlier = Assignment.objects.filter(item__in=wanting).order_by("pk")
    for item, person, state, seat in earlier.values_list("item", "member", "state", "seat"):
        if seat is None or state in causes:
            barred[item][person] = causes[State(state)] if seat else "had it in screening"

    gaps: dict[str, Gap] = {}
    capped = {pk: "at their cap" for pk, left in room.items() if left == 0}
    fillable = 0
    for pk, split, number, taken in wanting.order_by("split", "number").values_list(
        "pk", "split", "number", "seats_taken"
    ):
        out = Counter(cause for person, cause in (capped | barred.get(pk, {})).items() if person in people)
        short = project.panel_size - taken - (len(people) - out.total())
        fillable += project.panel_size - taken - max(short, 0)
        if short > 0:
            reason = f"{len(people)} approved annotator(s) for a panel of {project.panel_size}"
            reason += "".join(f"; {count} {cause}" for cause, count in sorted(out.items()))
            gap = gaps.setdefault(reason, Gap(reason))
            gap.seats, gap.traces = gap.seats + short, gap.traces + 1
            gap.examples = [*gap.examples, (split, number)][:_EXAMPLES]
    limits = [left for left in room.values() if left is not None]
    if len(limits) == len(room) and fillable > sum(limits):
        gaps["caps"] = Gap(
            f"The caps leave room for only {sum(limits)} more submission(s)", fillable - sum(limits)
        )
    return sorted(gaps.values(), key=lambda gap: -gap.seats)
