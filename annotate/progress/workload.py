"""How much each person has done, and how fast the study moves."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import TruncDate

from annotate.models import Item, Member, Project, Submission
from annotate.models.work import COUNTED, State

PACE_DAYS = 14


@dataclass(frozen=True)
class Pace:
    days: list[tuple[date, int]]  # first submissions on each of the last days
    per_day: float
    finish: date | None

    @property
    def peak(self) -> int:
        return max(count for _, count in self.days)


def annotators_of(project: Project) -> QuerySet[Member]:
    """Those who can be given a seat."""
    people = project.members.filter(is_active=True, is_annotator=True, status=Member.Status.APPROVED)
    return people.filter(user__isnull=False).order_by("name")


def workloads(project: Project) -> QuerySet[Member]:
    """Time counts wherever it was spent: on skipped, excluded and withdrawn traces too."""
    seated = Q(assignments__seat__isnull=False)
    in_study = seated & Q(assignments__item__status=Item.Status.STUDY)
    people: QuerySet[Member] = project.members.annotate(
        submitted=Count("assignments", filter=in_study & Q(assignments__state__in=COUNTED)),
        in_progress=Count("assignments", filter=in_study & Q(assignments__state=State.OPEN)),
        skipped=Count("assignments", filter=Q(assignments__state=State.SKIPPED)),
        excluded=Count("assignments", filter=Q(assignments__state=State.EXCLUDED)),
        study_seconds=Sum("assignments__active_seconds", filter=seated, default=0),
        screening_seconds=Sum("assignments__active_seconds", filter=Q(assignments__seat=None), default=0),
        last_worked=Max("assignments__touched_at"),
    )
    return people.order_by("-is_active", "name")


def pace(project: Project, seats_left: int, now: datetime) -> Pace:
    """Seats filled a day, over the last two weeks or since work began. Imports and revisions fill none."""
    typed = Submission.objects.filter(
        assignment__item__project=project,
        assignment__seat__isnull=False,
        origin=Submission.Origin.TYPED,
        revision=1,
    )
    days = [now.date() - timedelta(days=n) for n in reversed(range(PACE_DAYS))]
    recent = typed.annotate(day=TruncDate("created_at")).filter(day__gte=days[0])
    counts = dict(recent.values_list("day").annotate(n=Count("pk")))
    began = typed.aggregate(at=Min("created_at"))["at"]
    span = min((now.date() - began.date()).days + 1, PACE_DAYS) if began else PACE_DAYS
    per_day = sum(counts.values()) / max(span, 1)
    finish = None
    if per_day and seats_left:
        finish = now.date() + timedelta(days=min(math.ceil(seats_left / per_day), 36_500))
    return Pace([(day, counts.get(day, 0)) for day in days], per_day, finish)
