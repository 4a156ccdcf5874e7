from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.access import for_leads, for_members
from annotate.models import Member
from annotate.pages import number_in, refusals_shown
from annotate.projects import categories
from annotate.projects.forms import CategoryForm, GuidelineForm
from annotate.projects.guideline import changes_since, current_guideline, note_read, publish, to_html


@for_members
def guideline(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        note_read(member, number_in(request.POST, "version"))
        return redirect("project", project.slug)
    context = {
        "guideline": current_guideline(project),
        "changes": changes_since(project, number_in(request.GET, "since") or member.guideline_read),
        "history": project.guidelines.defer("text").order_by("-version"),
    }
    return render(request, "projects/guideline.html", context)


@for_leads
def edit_guideline(request: HttpRequest, member: Member) -> HttpResponse:
    latest = member.project.guidelines.latest()
    form = GuidelineForm(request.POST or None, initial={"text": latest.text, "based_on": latest.version})
    if form.is_valid() and "preview" not in request.POST:
        with refusals_shown(request, form):
            published = publish(member, **form.cleaned_data)
            note_read(member, published.version)
            messages.success(request, f"Version {published.version} is published.")
            return redirect("guideline", member.project.slug)
        form.data = request.POST.dict() | {"based_on": latest.version}  # the lead has been told of it now
    return render(
        request,
        "projects/edit_guideline.html",
        {"form": form, "preview": to_html(form["text"].value() or "")},
    )


@for_leads
def category_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        with refusals_shown(request):
            categories.use_preset(member, request.POST.get("preset", ""))
        return redirect("categories", member.project.slug)
    rows = member.project.categories.order_by("is_retired", "position", "pk")
    return render(request, "projects/categories.html", {"categories": rows, "presets": categories.PRESETS})


@for_leads
def edit_category(request: HttpRequest, member: Member, category_id: int | None = None) -> HttpResponse:
    category = None if category_id is None else get_object_or_404(member.project.categories, pk=category_id)
    form = CategoryForm(request.POST or None, initial=vars(category) if category else {})
    if form.is_valid():
        with refusals_shown(request, form):
            categories.save_category(member, category, **form.cleaned_data)
            return redirect("categories", member.project.slug)
    return render(request, "projects/category.html", {"form": form, "category": category})


@require_POST
@for_leads
def arrange_category(request: HttpRequest, member: Member, category_id: int) -> HttpResponse:
    category = get_object_or_404(member.project.categories, pk=category_id)
    with refusals_shown(request):
        match request.POST.get("action"):
            case "up" | "down" as direction:
                categories.move_category(member, category, -1 if direction == "up" else 1)
            case "retire" | "restore" as action:
                categories.set_retired(member, category, action == "retire")
    return redirect("categories", member.project.slug)
