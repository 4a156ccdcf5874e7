from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analytics.agreement.report import Report, agreement_report
from annotate import visibility
from annotate.access import also_when_archived, for_leads
from annotate.errors import DomainError
from annotate.models import Member
from annotate.pages import exposure_gate


@require_safe
@for_leads
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    project, split = member.project, request.GET.get("split") or None
    report = _report(member, split)
    study = project.items.in_study()
    context = {
        "report": report,
        "split": split,
        "splits": study.order_by("split").values_list("split", flat=True).distinct(),
        "hidden": (study.filter(split=split) if split else study).count() - report.overall.traces.total,
    }
    return render(request, "agreement/agreement.html", context)


@for_leads
@also_when_archived
def warnings(request: HttpRequest, member: Member) -> HttpResponse:
    """A page of its own, because to learn which traces are meant is to learn something of their marks."""
    found = _report(member, request.GET.get("split") or None).warnings
    named = member.project.items.filter(pk__in={pk for warning in found for pk, _, _ in warning.items})
    if stop := exposure_gate(request, member, named, "the integrity warnings"):
        return stop
    return render(request, "agreement/warnings.html", {"warnings": found})


def _report(member: Member, split: str | None) -> Report:
    try:
        return agreement_report(member.project, visibility.visible_items(member), split)
    except DomainError:
        raise Http404 from None
