from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotate.access import for_members
from annotate.models import Member
from annotate.projects.guideline import current_guideline
from annotate.projects.progress import coverage


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships = Member.objects.filter(user_id=request.user.pk or 0, is_active=True)
    members = list(memberships.select_related("project").order_by("project__name"))
    if len(members) == 1:
        return redirect("project", members[0].project.slug)
    return render(request, "projects/home.html", {"members": members})


@require_safe
@for_members
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if not member.is_lead:
        return redirect("queue", member.project.slug)
    counts = coverage(member.project)
    context = {
        "coverage": counts,
        "total": sum(counts),
        "people": member.project.members.order_by("name"),
    }
    return render(request, "projects/overview.html", context)


@require_safe
@for_members
def guideline(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "projects/guideline.html", {"guideline": current_guideline(member.project)})
