from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from annotate.access import for_leads, for_members
from annotate.assignment.steering import release_idle_seats
from annotate.items.listing import ItemFilter
from annotate.models import Assignment, Member
from annotate.pages import number_in, page_of
from annotate.progress.checklist import checklist
from annotate.progress.coverage import coverage
from annotate.progress.unfillable import unfillable
from annotate.progress.workload import pace, workloads
from annotate.spreadsheet import csv_download
from traces.wording import counted


@require_safe
@for_members
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if not member.is_lead:
        return redirect("queue", project.slug)
    counts = coverage(project)
    seats_left = sum((project.panel_size - submitted) * traces for submitted, traces in enumerate(counts))
    context = {
        "checklist": checklist(project),
        "coverage": counts,
        "total": sum(counts),
        "seats_left": seats_left,
        "pace": pace(project, seats_left, timezone.now()),
        "gaps": unfillable(project),
        "people": list(workloads(project).filter(is_annotator=True)),
    }
    return render(request, "progress/overview.html", context)


@require_safe
@for_leads
def grid(request: HttpRequest, member: Member) -> HttpResponse:
    filters = ItemFilter(member.project, request.GET)
    page = page_of(request, filters.matching().defer("metadata"))
    seats = Assignment.objects.filter(seat__isnull=False)
    people = list(member.project.members.filter(Exists(seats.filter(member=OuterRef("pk")))).order_by("name"))
    on_page = seats.filter(item__in=[item.pk for item in page]).only("item", "member", "state").order_by("pk")
    cells = {(seat.item_id, seat.member_id): seat for seat in on_page}
    rows = [(item, [cells.get((item.pk, person.pk)) for person in people]) for item in page]
    return render(
        request, "progress/grid.html", {"filters": filters, "page": page, "people": people, "rows": rows}
    )


@require_safe
@for_leads
def hours(request: HttpRequest, member: Member) -> HttpResponse:
    counts = ("name", "submitted", "in_progress", "skipped", "excluded")
    people = workloads(member.project).filter(user__isnull=False)
    rows = [
        [*row[:-2], *(round(seconds / 3600, 3) for seconds in row[-2:])]
        for row in people.values_list(*counts, "study_seconds", "screening_seconds")
    ]
    return csv_download(
        f"{member.project.slug}-hours.csv", [[*counts, "study_hours", "screening_hours"], *rows]
    )


@require_POST
@for_leads
def release_idle(request: HttpRequest, member: Member) -> HttpResponse:
    if 1 <= (days := number_in(request.POST, "days")) <= 365:
        messages.success(
            request, f"Released {counted(release_idle_seats(member, days), 'seat')}. Their drafts are kept."
        )
    else:
        messages.error(request, "Give a number of days from 1 to 365.")
    return redirect("project", member.project.slug)


@require_safe
@for_leads
def activity_log(request: HttpRequest, member: Member) -> HttpResponse:
    entries = member.project.activities.select_related("actor").order_by("-pk")
    kinds = list(entries.order_by("kind").values_list("kind", flat=True).distinct())
    kind = request.GET.get("kind")
    page = page_of(request, entries.filter(kind=kind) if kind in kinds else entries)
    return render(request, "progress/activity.html", {"page": page, "kinds": kinds, "kind": kind})
