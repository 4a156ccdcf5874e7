"""Patterns that public annotation sets have shown when something went wrong. They accuse no one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np
from scipy.special import bdtrc

from analytics.statistics.overlaps import joint_marks, mark_counts, overlaps
from analytics.statistics.panel import Panel
from traces.wording import counted

MIN_WORDS = 8  # fewer are a stock phrase
MIN_SIMILARITY = 0.85
MIN_RUN = 5
MAX_CHARACTERS_A_SECOND = 1000
_MAX_WORDS = 300  # compared; the comparison is quadratic
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    traces: list[int]


@dataclass(frozen=True)
class Effort:
    """How one submission came about. What is unknown, as for imported work, is None."""

    series: str  # within one person's work, runs are looked for in each series
    order: float
    characters: int
    seconds: int | None = None
    steps_seen: int | None = None


def findings(panel: Panel, reasons: Sequence[str], efforts: Sequence[Effort]) -> list[Finding]:
    """`reasons` has an entry for each mark, and `efforts` for each submission."""
    return [
        *identical_text(panel, reasons),
        *identical_marks(panel),
        *empty_runs(panel, efforts),
        *rushed(panel, efforts),
    ]


def identical_text(panel: Panel, reasons: Sequence[str]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for first, second in zip(*(side.tolist() for side in joint_marks(panel)), strict=True):
        if _nearly_the_same(reasons[first], reasons[second]):
            alike[int(panel.mark_person[first]), int(panel.mark_person[second])].append(
                int(panel.mark_trace[first])
            )
    for (a, b), traces in sorted(alike.items()):
        what = f"the same or nearly the same reason on {counted(len(traces), 'step')}"
        yield Finding(
            "identical_text", f"{panel.people[a]} and {panel.people[b]} gave {what}.", sorted(set(traces))
        )


def _nearly_the_same(first: str, second: str) -> bool:
    a, b = (_WORD.findall(text.casefold())[:_MAX_WORDS] for text in (first, second))
    if min(len(a), len(b)) < MIN_WORDS or 2 * len(set(a) & set(b)) < min(len(set(a)), len(set(b))):
        return False
    return a == b or SequenceMatcher(None, a, b, autojunk=False).ratio() >= MIN_SIMILARITY


def identical_marks(panel: Panel) -> Iterator[Finding]:
    """Two empty submissions are left to `empty_runs`."""
    shared, counts = overlaps(panel), mark_counts(panel)
    width = len(counts)
    first, second = joint_marks(panel)
    joint = np.sort(panel.mark_submission[first] * width + panel.mark_submission[second])
    keys = shared.a * width + shared.b
    both = np.searchsorted(joint, keys, "right") - np.searchsorted(joint, keys, "left")
    has_marks = counts[shared.a] + counts[shared.b] > 0
    equal = has_marks & (both == counts[shared.a]) & (both == counts[shared.b])

    pairs, of_row = np.unique(shared.pair, return_inverse=True)
    totals, hits = (np.bincount(of_row, rows).astype(int).tolist() for rows in (has_marks, equal))
    all_totals, all_hits = sum(totals), sum(hits)
    for pair, total, hit in zip(pairs.tolist(), totals, hits, strict=True):
        others, their_hits = all_totals - total, all_hits - hit
        rate = (their_hits + 1) / (others + 2)  # so that a few other traces with no hit prove nothing
        if (
            others
            and hit >= max(MIN_RUN, 2 * rate * total)
            and bdtrc(hit - 1, total, rate) < 0.001 / len(pairs)
        ):
            a, b = divmod(pair, len(panel.people))
            message = (
                f"{panel.people[a]} and {panel.people[b]} marked exactly the same steps in {hit:,} of "
                f"{total:,} traces; other pairs did in {their_hits / others:.0%}."
            )
            yield Finding(
                "identical_marks", message, sorted(shared.trace[equal & (shared.pair == pair)].tolist())
            )


def empty_runs(panel: Panel, efforts: Sequence[Effort]) -> Iterator[Finding]:
    people, counts = panel.submission_person.tolist(), mark_counts(panel).tolist()
    ordered = sorted(range(len(efforts)), key=lambda n: (people[n], efforts[n].series, efforts[n].order))
    for (person, _, is_empty), group in groupby(
        ordered, lambda n: (people[n], efforts[n].series, not counts[n])
    ):
        if is_empty and len(run := list(group)) >= MIN_RUN:
            message = f"{len(run):,} submissions in a row by {panel.people[person]} have no mark."
            yield Finding("empty_run", message, panel.submission_trace[run].tolist())


def rushed(panel: Panel, efforts: Sequence[Effort]) -> Iterator[Finding]:
    hasty = defaultdict(list)
    step_counts = panel.step_count.tolist()
    rows = zip(efforts, panel.submission_trace.tolist(), panel.submission_person.tolist(), strict=True)
    for effort, trace, person in rows:
        needed = max(step_counts[trace], effort.characters / MAX_CHARACTERS_A_SECOND)
        is_quick = effort.seconds is not None and effort.seconds < needed
        if is_quick or (effort.steps_seen is not None and 2 * effort.steps_seen < step_counts[trace]):
            hasty[person].append(trace)
    for person, traces in sorted(hasty.items()):
        message = (
            f"{counted(len(traces), 'submission')} by {panel.people[person]} took far less time than the "
            "trace needs, or had most steps never on screen."
        )
        yield Finding("rushed", message, sorted(traces))
