from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from analytics.review.perspectives import perspectives
from annotate.access import also_when_archived, for_leads
from annotate.models import Member
from annotate.pages import exposure_gate
from annotate.projects.guideline import current_guideline
from traces import reading
from traces.store import step_record


@for_leads
@also_when_archived
def review(request: HttpRequest, member: Member, split: str, number: int) -> HttpResponse:
    named = member.project.items.filter(split=split, number=number)
    item = get_object_or_404(named.select_related("trace"))
    if stop := exposure_gate(request, member, named, f"the review of {item}"):
        return stop
    if request.method == "POST":
        return redirect("review", member.project.slug, split, number)
    steps, names = perspectives(item)
    context = {
        "item": item,
        "trace": item.trace,
        "rendered": reading.rendered(item.trace),
        "expected_answer": item.trace.expected_answer,
        "show_inputs": True,
        "guideline": current_guideline(member.project),
        "steps": steps,
        "names": names,
    }
    return render(request, "review/review.html", context)


@require_safe
@for_leads
def step_view(
    request: HttpRequest, member: Member, split: str, number: int, position: int, view: str
) -> HttpResponse:
    """Only for a trace whose review this lead has opened: a project may hide inputs from its annotators."""
    item = get_object_or_404(member.project.items, split=split, number=number, exposures__member=member)
    step = get_object_or_404(item.trace.steps, position=position)
    if view == "raw":
        return JsonResponse({"text": step_record(step).text})
    if view == "inputs":
        return JsonResponse({"html": reading.inputs_html(item.trace, step)})
    raise Http404
