from dataclasses import asdict, dataclass

import numpy as np

from analytics.agreement.study import load_study
from analytics.statistics import breakdowns
from analytics.statistics.fleiss import Fleiss, step_fleiss
from analytics.statistics.integrity import findings
from analytics.statistics.near_misses import NearMiss, near_misses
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
    items: list[tuple[int, str, int]]  # id, split and number. Naming them tells of their marks.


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
    fleiss_kappa: Fleiss
    near_misses: list[NearMiss]
    mark_rates: list[breakdowns.MarkRate]
    categories: list[breakdowns.CategoryUse]
    confusions: list[breakdowns.Confusion]

    @property
    def most_confused(self) -> list[breakdowns.Confusion]:
        return [cell for cell in self.confusions if cell.a != cell.b][:8]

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
            "warnings": [
                {"kind": w.kind, "message": w.message, "traces": [f"{split}/{n}" for _, split, n in w.items]}
                for w in self.warnings
            ],
            "fleiss_kappa": asdict(self.fleiss_kappa),
            **{
                name: [asdict(row) for row in getattr(self, name)]
                for name in ("near_misses", "mark_rates", "categories", "confusions")
            },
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
    splits = np.array([split for _, split, _ in study.items])
    warnings = [
        Caveat(found.kind, found.message, [study.items[trace] for trace in found.traces])
        for found in findings(study.panel, study.reasons, study.efforts)
    ]
    return Report(
        panel_size=project.panel_size,
        overall=overall,
        splits={
            name: summarise(study.panel.of_traces(splits == name)) for name in sorted(set(splits.tolist()))
        },
        origins=study.origins,
        warnings=warnings,
        fleiss_kappa=step_fleiss(study.panel),
        near_misses=near_misses(study.panel),
        mark_rates=breakdowns.mark_rates(study.panel),
        categories=breakdowns.category_use(study.panel),
        confusions=breakdowns.confusions(study.panel),
    )
