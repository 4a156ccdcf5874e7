from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analytics.agreement.report import agreement_report
from annotate import visibility
from annotate.access import for_leads
from annotate.errors import DomainError
from annotate.models import Member


@require_safe
@for_leads
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    project, split = member.project, request.GET.get("split") or None
    try:
        report = agreement_report(project, visibility.visible_items(member), split)
    except DomainError:
        raise Http404 from None
    study = project.items.in_study()
    context = {
        "report": report,
        "split": split,
        "splits": study.order_by("split").values_list("split", flat=True).distinct(),
        "hidden": (study.filter(split=split) if split else study).count() - report.overall.traces.total,
    }
    return render(request, "agreement/agreement.html", context)
