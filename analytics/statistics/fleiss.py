from dataclasses import dataclass

import numpy as np

from analytics.statistics.alpha import NO_VARIATION
from analytics.statistics.panel import Ints, Panel


@dataclass(frozen=True)
class Fleiss:
    value: float | None
    undefined: str | None
    steps: int


def step_fleiss(panel: Panel) -> Fleiss:
    """On marked or not marked, over all steps of the complete traces."""
    complete = panel.of_traces(panel.complete)
    votes = np.zeros(int(complete.step_count.sum()), dtype=np.int64)
    votes[: len(complete.marked.votes)] = complete.marked.votes
    return fleiss(np.column_stack([panel.size - votes, votes]))


def fleiss(counts: Ints) -> Fleiss:
    """`counts[u, c]` people gave value c to unit u, and every unit has as many answers."""
    if not len(counts):
        return Fleiss(None, "no overlap: no trace is complete", 0)
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return Fleiss(None, NO_VARIATION, len(counts))
    raters = int(counts[0].sum())
    observed = (counts * (counts - 1)).sum() / (len(counts) * raters * (raters - 1))
    expected = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    return Fleiss(float((observed - expected) / (1 - expected)), None, len(counts))
