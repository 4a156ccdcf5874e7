from dataclasses import dataclass

import numpy as np

from analytics.statistics.alpha import Alpha, category_alpha, step_alpha
from analytics.statistics.pairs import Pair, pairs
from analytics.statistics.panel import Panel


@dataclass(frozen=True)
class TraceCounts:
    total: int
    compared: int
    complete: int


@dataclass(frozen=True)
class Summary:
    traces: TraceCounts
    votes: dict[int, int]
    alpha: Alpha
    category_alpha: Alpha
    pairs: list[Pair]


def vote_breakdown(panel: Panel) -> dict[int, int]:
    """On complete traces, how many steps have 1, 2, ... votes."""
    counts = np.bincount(panel.marked.votes[panel.complete[panel.marked.trace]], minlength=panel.size + 1)
    return {votes: int(counts[votes]) for votes in range(1, panel.size + 1)}


def summarise(panel: Panel) -> Summary:
    return Summary(
        traces=TraceCounts(len(panel.step_count), int(panel.compared.sum()), int(panel.complete.sum())),
        votes=vote_breakdown(panel),
        alpha=step_alpha(panel),
        category_alpha=category_alpha(panel),
        pairs=pairs(panel),
    )
