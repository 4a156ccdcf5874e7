from dataclasses import asdict, dataclass

import numpy as np

from analytics.agreement.study import load_study
from analytics.statistics.alpha import SETTLED_TRACES
from analytics.statistics.summary import Summary, summarise
from annotate.errors import DomainError
from annotate.models import Project
from annotate.models.items import ItemQuerySet

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# The shares of steps with 1, 2 and 3 votes in MP-Bench (arXiv 2603.25001), in per cent.
MPBENCH_SHARES = {1: 56.1, 2: 27.8, 3: 16.2}


@dataclass(frozen=True)
class Caveat:
    kind: str
    message: str


@dataclass(frozen=True)
class VoteRow:
    votes: int
    label: str
    steps: int
    share: float | None  # per cent
    published: float | None


@dataclass(frozen=True)
class Report:
    panel_size: int
    overall: Summary
    splits: dict[str, Summary]
    origins: dict[str, int]
    warnings: list[Caveat]

    @property
    def vote_rows(self) -> list[VoteRow]:
        """Most votes first."""
        total = sum(self.overall.votes.values())
        return [
            VoteRow(
                votes,
                vote_label(votes, self.panel_size),
                steps,
                100 * steps / total if total else None,
                MPBENCH_SHARES[votes] if self.panel_size == len(MPBENCH_SHARES) else None,
            )
            for votes, steps in reversed(self.overall.votes.items())
        ]

    @property
    def split_rows(self) -> list[tuple[str, Summary]]:
        """A template's `splits.items` would find a split that is named "items"."""
        return list(self.splits.items())

    def as_json(self) -> dict[str, object]:
        return {
            **asdict(self.overall),
            "warnings": [asdict(warning) for warning in self.warnings],
            "panel_size": self.panel_size,
            "origins": self.origins,
            "splits": {split: asdict(summary) for split, summary in self.splits.items()},
        }


def vote_label(votes: int, panel_size: int) -> str:
    if votes < panel_size:
        return _NUMBERS[votes]
    return "both" if votes == 2 else f"all {_NUMBERS[votes]}"


def agreement_report(project: Project, items: ItemQuerySet, split: str | None = None) -> Report:
    if split is not None:
        known = sorted(project.items.in_study().values_list("split", flat=True).distinct())
        if split not in known:
            raise DomainError(f"There is no split {split!r} (splits: {', '.join(known) or 'none yet'}).")
        items = items.filter(split=split)
    study = load_study(project, items)
    overall = summarise(study.panel)
    splits = np.array(study.splits)
    warnings = []
    if overall.alpha.provisional:
        message = f"Intervals are provisional until {SETTLED_TRACES} traces have two or more submissions."
        warnings.append(Caveat("provisional", message))
    return Report(
        panel_size=project.panel_size,
        overall=overall,
        splits={name: summarise(study.panel.of_traces(splits == name)) for name in sorted(set(study.splits))},
        origins=study.origins,
        warnings=warnings,
    )
