"""Each two submissions of one trace, which is what figures about pairs of people are summed over."""

from dataclasses import dataclass

import numpy as np

from analytics.statistics.panel import Ints, Panel


@dataclass(frozen=True)
class Overlaps:
    a: Ints  # the submission of the person who is first in name order
    b: Ints
    trace: Ints
    pair: Ints  # a's person * number of people + b's person


def within_groups(group: Ints, order: Ints) -> tuple[Ints, Ints]:
    """The indices of each two entries of one group, the one that is lower in `order` first."""
    ranked = np.lexsort((order, group))
    firsts, seconds = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for gap in range(1, int(np.bincount(group).max(initial=1))):
        same = group[ranked[:-gap]] == group[ranked[gap:]]
        firsts.append(ranked[:-gap][same])
        seconds.append(ranked[gap:][same])
    return np.concatenate(firsts), np.concatenate(seconds)


def overlaps(panel: Panel) -> Overlaps:
    a, b = within_groups(panel.submission_trace, panel.submission_person)
    pair = panel.submission_person[a] * len(panel.people) + panel.submission_person[b]
    return Overlaps(a, b, panel.submission_trace[a], pair)


def joint_marks(panel: Panel) -> tuple[Ints, Ints]:
    """Each two marks on one step."""
    return within_groups(panel.marked.of_mark, panel.mark_person)


def mark_counts(panel: Panel) -> Ints:
    """Of each submission."""
    return np.bincount(panel.mark_submission, minlength=len(panel.submission_trace))
