"""Load the submissions that count into a panel."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.db.models import QuerySet

from analytics.statistics.panel import NO_CATEGORY, Ints, Panel
from annotate.models import Assignment, Mark, Project
from annotate.models.items import ItemQuerySet


@dataclass(frozen=True)
class Study:
    panel: Panel
    splits: list[str]  # of each trace
    origins: dict[str, int]  # how many submissions have each


def load_study(project: Project, items: ItemQuerySet) -> Study:
    traces = list(items.in_study().order_by("pk").values_list("pk", "trace__step_count", "split"))
    trace_index = {pk: n for n, (pk, _, _) in enumerate(traces)}
    # One query fixes which submissions count. They never change, so the rest may be read later.
    counted = Assignment.objects.counted().filter(item__project=project).order_by("latest")
    rows = [
        row
        for row in counted.values_list("latest", "item", "member__name", "latest__origin")
        if row[1] in trace_index
    ]
    submission_ids = _array([row[0] for row in rows])
    people = {name: n for n, name in enumerate(sorted({row[2] for row in rows}))}

    marks = _mark_rows(Mark.objects.filter(submission__assignment__item__project=project))
    marks = marks[np.isin(marks[:, 0], submission_ids)]
    categories = list(project.categories.values_list("pk", "name"))
    category_index = {0: NO_CATEGORY} | {pk: n for n, (pk, _) in enumerate(categories)}
    panel = Panel(
        size=project.panel_size,
        people=tuple(people),
        categories=tuple(name for _, name in categories),
        step_count=_array([steps for _, steps, _ in traces]),
        submission_trace=_array([trace_index[row[1]] for row in rows]),
        submission_person=_array([people[row[2]] for row in rows]),
        mark_submission=np.searchsorted(submission_ids, marks[:, 0]),
        mark_position=marks[:, 1],
        mark_category=_array([category_index[pk] for pk in marks[:, 2].tolist()]),
    )
    return Study(panel, [split for _, _, split in traces], dict(Counter(row[3] for row in rows)))


def _mark_rows(marks: QuerySet[Mark]) -> Ints:
    cells = chain.from_iterable(marks.values_list("submission", "position", "category"))
    return np.fromiter((cell or 0 for cell in cells), dtype=np.int64).reshape(-1, 3)


def _array(values: list[int]) -> Ints:
    return np.array(values, dtype=np.int64)
