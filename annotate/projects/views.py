from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from annotate.access import also_when_archived, for_leads
from annotate.models import Member
from annotate.pages import refusals_shown
from annotate.projects.forms import NewProjectForm, SettingsForm
from annotate.projects.services import change_settings, create_project, has_submissions


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships = Member.objects.filter(user_id=request.user.pk or 0, is_active=True)
    members = list(memberships.select_related("project").order_by("project__is_archived", "project__name"))
    if len(members) == 1 and "all" not in request.GET:
        return redirect("project", members[0].project.slug)
    return render(request, "projects/home.html", {"members": members})


def new_project(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated and request.user.can_create_projects):
        raise Http404
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        slug = data.pop("slug") or slugify(data["name"])[:50].strip("-_") or "study"
        with refusals_shown(request, form):
            create_project(slug, creator=request.user, **data)
            return redirect("project", slug)
    return render(request, "projects/new.html", {"form": form})


@for_leads
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = SettingsForm(
        request.POST or None, initial={name: getattr(project, name) for name in SettingsForm.base_fields}
    )
    form.fields["panel_size"].disabled = has_submissions(project)
    if form.is_valid():
        with refusals_shown(request, form):
            change_settings(member, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", project.slug)
    return render(request, "projects/settings.html", {"form": form})


@require_POST
@for_leads
@also_when_archived
def archive(request: HttpRequest, member: Member) -> HttpResponse:
    change_settings(member, is_archived=request.POST.get("archived") == "yes")
    return redirect("settings", member.project.slug)
