from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotate.access import for_annotators, for_members
from annotate.assignment.claims import claim_next, open_to
from annotate.models import Member


@require_safe
@for_members
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    if not member.may_annotate:
        return render(request, "assignment/waiting.html")
    own = member.assignments.all()
    rows = own.select_related("item").annotate(
        task=Left("item__trace__task", 160), marks=Count("latest__marks")
    )
    context = {
        "done": own.counted().count(),
        "unfinished": own.editable().count(),
        "left": open_to(member).count(),
        "hours": (own.aggregate(seconds=Sum("active_seconds"))["seconds"] or 0) / 3600,
        "page": Paginator(rows.order_by("-touched_at", "-pk"), 50).get_page(request.GET.get("page")),
    }
    return render(request, "assignment/queue.html", context)


@require_POST
@for_annotators
def next_trace(request: HttpRequest, member: Member) -> HttpResponse:
    if assignment := claim_next(member):
        return redirect("annotate", member.project.slug, assignment.item.split, assignment.item.number)
    messages.info(request, "There is no trace left for you right now.")
    return redirect("queue", member.project.slug)
