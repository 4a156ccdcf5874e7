"""Seats that none of the present annotators can fill, and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from annotate.models import Assignment, Exposure, Item, Project
from annotate.models.work import LIVE, State
from annotate.progress.workload import annotators_of
from traces.wording import counted

_EXAMPLES = 5
Demand = tuple[int, frozenset[int]]  # the seats to fill in a trace, and who could take them


@dataclass
class Gap:
    reason: str
    seats: int = 0
    traces: int = 0
    examples: list[tuple[str, int]] = field(default_factory=list)


def unfillable(project: Project) -> list[Gap]:
    annotators = list(annotators_of(project))
    people = {person.pk: person.effective_cap for person in annotators}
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
    demands: Counter[Demand] = Counter()
    for pk, split, number, taken in wanting.order_by("split", "number").values_list(
        "pk", "split", "number", "seats_taken"
    ):
        out = Counter(cause for person, cause in (capped | barred.get(pk, {})).items() if person in people)
        short = project.panel_size - taken - (len(people) - out.total())
        able = frozenset(people.keys() - capped.keys() - barred.get(pk, {}).keys())
        demands[min(project.panel_size - taken, len(able)), able] += 1
        if short > 0:
            reason = f"{counted(len(people), 'approved annotator')} for a panel of {project.panel_size}"
            reason += "".join(f"; {count} {cause}" for cause, count in sorted(out.items()))
            gap = gaps.setdefault(reason, Gap(reason))
            gap.seats, gap.traces = gap.seats + short, gap.traces + 1
            gap.examples = [*gap.examples, (split, number)][:_EXAMPLES]
    if beyond := _beyond_the_caps(demands, room):
        names = ", ".join(person.name for person in annotators if room[person.pk])
        gaps["caps"] = Gap(f"The caps will be reached first, those of: {names}", beyond)
    return sorted(gaps.values(), key=lambda gap: -gap.seats)


def _beyond_the_caps(demands: Counter[Demand], room: dict[int, int | None]) -> int:
    """The seats that stay free under the best possible assignment, which is a maximum flow."""
    if not demands or not any(room.values()):
        return 0
    from scipy.sparse import csgraph, lil_array  # slow to import, and only caps need it

    wanted = sum(seats * traces for (seats, _), traces in demands.items())
    source, sink = 0, 1
    node = {key: n for n, key in enumerate([*room, *demands], 2)}
    graph = lil_array((len(node) + 2, len(node) + 2), dtype="int32")
    for person, left in room.items():
        graph[node[person], sink] = wanted if left is None else left
    for demand, traces in demands.items():
        graph[source, node[demand]] = demand[0] * traces
        for person in demand[1]:
            graph[node[demand], node[person]] = traces
    return wanted - int(csgraph.maximum_flow(graph.tocsr(), source, sink).flow_value)
