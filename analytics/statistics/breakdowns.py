"""Marks by person and by category."""

from dataclasses import dataclass

import numpy as np

from analytics.statistics.alpha import NO_JOINT_MARK, Alpha, category_counts, nominal_alpha
from analytics.statistics.panel import Panel


@dataclass(frozen=True)
class MarkRate:
    name: str
    traces: int
    steps: int
    marks: int
    rate: float


@dataclass(frozen=True)
class CategoryUse:
    name: str
    marks: int
    alpha: Alpha  # this category against all others


@dataclass(frozen=True)
class Confusion:
    a: str
    b: str
    count: int  # how often two people gave these two to one step; a and b may be equal


def mark_rates(panel: Panel) -> list[MarkRate]:
    """In name order, over all that each has submitted."""
    people = len(panel.people)
    traces = np.bincount(panel.submission_person, minlength=people).tolist()
    steps = np.bincount(panel.submission_person, panel.step_count[panel.submission_trace], people).tolist()
    marks = np.bincount(panel.mark_person, minlength=people).tolist()
    rows = zip(panel.people, traces, steps, marks, strict=True)
    return [
        MarkRate(name, count, int(seen), marked, marked / seen) for name, count, seen, marked in rows if count
    ]


def category_use(panel: Panel) -> list[CategoryUse]:
    """The categories that have a mark, the most used first."""
    totals = category_counts(panel).sum(axis=0)
    compared = panel.of_traces(panel.compared)
    counts = category_counts(compared)
    answers = counts.sum(axis=1)
    return [
        CategoryUse(
            panel.categories[n],
            int(totals[n]),
            nominal_alpha(
                np.column_stack([counts[:, n], answers - counts[:, n]]),
                compared.marked.trace,
                len(compared.step_count),
                NO_JOINT_MARK,
            ),
        )
        for n in np.argsort(-totals, kind="stable").tolist()
        if totals[n]
    ]


def confusions(panel: Panel) -> list[Confusion]:
    """The most frequent first."""
    counts = category_counts(panel)
    table = np.triu(counts.T @ counts, 1) + np.diag((counts * (counts - 1) // 2).sum(axis=0))
    cells = [
        Confusion(panel.categories[a], panel.categories[b], int(table[a, b])) for a, b in np.argwhere(table)
    ]
    return sorted(cells, key=lambda cell: -cell.count)
