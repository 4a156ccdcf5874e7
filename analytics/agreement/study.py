"""Load the submissions that count into a panel."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from analytics.statistics.integrity import Effort
from analytics.statistics.panel import NO_CATEGORY, Ints, Panel
from annotate.models import Assignment, Mark, Project, Submission
from annotate.models.items import ItemQuerySet


@dataclass(frozen=True)
class Study:
    panel: Panel
    items: list[tuple[int, str, int]]  # the id, split and number of each trace
    origins: dict[str, int]  # how many submissions have each
    efforts: list[Effort]  # of each submission
    reasons: list[str]  # of each mark


def load_study(project: Project, items: ItemQuerySet) -> Study:
    columns = ("pk", "split", "number", "trace__step_count", "trace__character_count")
    traces = list(items.in_study().order_by("split", "number").values_list(*columns))
    trace_index = {trace[0]: n for n, trace in enumerate(traces)}
    # One query fixes which submissions count. They never change, so the rest may be read later.
    counted = Assignment.objects.counted().filter(item__project=project).order_by("latest")
    facts = ("latest__origin", "latest__active_seconds", "latest__steps_seen")
    rows = [
        row for row in counted.values_list("latest", "item", "member__name", *facts) if row[1] in trace_index
    ]
    submission_index = {row[0]: n for n, row in enumerate(rows)}
    people = {name: n for n, name in enumerate(sorted({row[2] for row in rows}))}

    efforts = []
    for submission, item, _, origin, seconds, seen in rows:
        _, split, number, _, characters = traces[trace_index[item]]
        # Ids follow time, but imported work has only its numbers to show an order.
        series, order = ("", submission) if origin == Submission.Origin.TYPED else (split, number)
        efforts.append(Effort(series, order, characters, seconds, seen))

    found = Mark.objects.filter(submission__assignment__item__project=project)
    marks = [
        m
        for m in found.values_list("submission", "position", "category", "reason")
        if m[0] in submission_index
    ]
    categories = list(project.categories.values_list("pk", "name"))
    category_index = {None: NO_CATEGORY} | {pk: n for n, (pk, _) in enumerate(categories)}
    panel = Panel(
        size=project.panel_size,
        people=tuple(people),
        categories=tuple(name for _, name in categories),
        step_count=_array([trace[3] for trace in traces]),
        submission_trace=_array([trace_index[row[1]] for row in rows]),
        submission_person=_array([people[row[2]] for row in rows]),
        mark_submission=_array([submission_index[mark[0]] for mark in marks]),
        mark_position=_array([mark[1] for mark in marks]),
        mark_category=_array([category_index[mark[2]] for mark in marks]),
    )
    origins = dict(Counter(row[3] for row in rows))
    return Study(panel, [trace[:3] for trace in traces], origins, efforts, [mark[3] for mark in marks])


def _array(values: list[int]) -> Ints:
    return np.array(values, dtype=np.int64)
