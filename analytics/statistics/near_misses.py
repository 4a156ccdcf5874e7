"""Pair F1 when a mark may be one step off, beside what chance alone would give."""

from dataclasses import dataclass

import numpy as np

from analytics.statistics.overlaps import mark_counts, overlaps
from analytics.statistics.panel import Ints, Mask, Panel

MAX_SHIFTS = 256  # a longer trace gets this many, evenly spaced


@dataclass(frozen=True)
class NearMiss:
    a: str
    b: str
    marks: int
    matched: int  # pairs of marks
    f1: float
    chance: float


def near_misses(panel: Panel) -> list[NearMiss]:
    """For the pairs that have a mark on a shared trace; for the others it is undefined."""
    shared = overlaps(panel)
    lengths = panel.step_count[shared.trace]
    matched, by_chance = np.zeros(len(lengths)), np.zeros(len(lengths))
    mark_length = panel.step_count[panel.mark_trace]
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length)
        submissions = np.flatnonzero(panel.step_count[panel.submission_trace] == length)
        marks = mark_length == length
        table = np.zeros((length, len(submissions)), dtype=bool)
        table[panel.mark_position[marks], np.searchsorted(submissions, panel.mark_submission[marks])] = True
        a, b = (
            np.take(table, np.searchsorted(submissions, side[rows]), axis=1) for side in (shared.a, shared.b)
        )
        shifts = np.arange(min(length, MAX_SHIFTS)) * length // min(length, MAX_SHIFTS)
        counts = _matches(a, b, shifts)
        matched[rows], by_chance[rows] = counts[0], counts.mean(axis=0)

    counts = mark_counts(panel)
    pairs, of_row = np.unique(shared.pair, return_inverse=True)
    sums = (
        np.bincount(of_row, row).tolist() for row in (counts[shared.a] + counts[shared.b], matched, by_chance)
    )
    people = panel.people
    return [
        NearMiss(
            people[pair // len(people)],
            people[pair % len(people)],
            int(n),
            int(hits),
            2 * hits / n,
            2 * luck / n,
        )
        for pair, n, hits, luck in zip(pairs.tolist(), *sums, strict=True)
        if n
    ]


def _matches(a: Mask, b: Mask, shifts: Ints) -> Ints:
    """The most one-to-one matches within a step, for each circular shift of b and each column.

    On a line it is best to serve the oldest waiting mark first, so one pass over the steps is enough.
    """
    total = np.zeros((len(shifts), a.shape[1]), dtype=np.uint16 if len(a) < 2**16 else np.uint32)
    a_waits = b_waits = np.zeros(total.shape, dtype=bool)
    for position in range(len(a)):
        here_a, here_b = a[position], b[(position - shifts) % len(b)]
        took_b, took_a = a_waits & here_b, b_waits & here_a
        left_a, left_b = here_a & ~took_a, here_b & ~took_b
        total += took_a | took_b | (left_a & left_b)  # at most one: a and b never both wait
        a_waits, b_waits = left_a & ~left_b, left_b & ~left_a
    return total.astype(np.int64)
