from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.access import also_when_archived, for_leads, for_members
from annotate.models import Item, Member
from annotate.models.work import COUNTED, State
from annotate.pages import exposure_gate, number_in, refusals_shown
from annotate.screening import reference
from annotate.screening.candidates import decide, keep_notes, screening_items, screening_work
from annotate.typed_text import TypedText


class BackgroundForm(forms.Form):
    background = TypedText(label="Your experience with LLM agents, and with debugging them", rows=5)


class DecisionForm(forms.Form):
    notes_before = TypedText(required=False)
    interview_notes = TypedText(required=False, rows=5, help_text="Only leads see these.")
    reason = TypedText(
        label="Reason for the decision",
        required=False,
        help_text="A decision needs one. The candidate reads it.",
    )


@for_members
def application(request: HttpRequest, member: Member) -> HttpResponse:
    if member.may_annotate or not member.is_annotator:
        return redirect("project", member.project.slug)
    form = BackgroundForm(request.POST or None, initial={"background": member.background})
    if member.is_candidate and form.is_valid():
        Member.objects.filter(pk=member.pk).update(**form.cleaned_data)
        return redirect("application", member.project.slug)
    context = {
        "form": form,
        "total": screening_items(member.project).count(),
        "done": screening_work(member).filter(state=State.SUBMITTED).count(),
        "work": screening_work(member).select_related("item").order_by("pk"),
    }
    return render(request, "screening/application.html", context)


@for_leads
def screening(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        item = get_object_or_404(screening_items(project), pk=number_in(request.POST, "item"))
        with refusals_shown(request):
            if request.POST.get("reference") == "own":
                reference.use_own_marks(member, item)
                return redirect("annotate", project.slug, item.split, item.number)
            reference.use_imported_labels(member, item)
        return redirect("screening", project.slug)
    submitted = Q(
        assignments__seat=None,
        assignments__state__in=COUNTED,
        assignments__item__status=Item.Status.SCREENING,
    )
    people = project.members.filter(is_annotator=True, user__isnull=False, is_active=True)
    items = screening_items(project).select_related("reference__member")
    waiting_first = Q(status=Member.Status.CANDIDATE)
    context = {
        "items": items.annotate(task=Left("trace__task", 160), labels=Count("reference_labels__step")),
        "people": people.annotate(
            done=Count("assignments", filter=submitted), is_waiting=waiting_first
        ).order_by("-is_waiting", "name"),
    }
    return render(request, "screening/screening.html", context)


@for_leads
@also_when_archived
def candidate(request: HttpRequest, member: Member, person_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=person_id, user__isnull=False)
    is_decision = "decision" in request.POST
    form = DecisionForm(
        request.POST if is_decision else None,
        initial=dict.fromkeys(("interview_notes", "notes_before"), person.interview_notes),
    )
    if form.is_valid():
        keep_notes(person, form.cleaned_data["interview_notes"], before=form.cleaned_data["notes_before"])
        form.data = request.POST.dict() | dict.fromkeys(
            ("interview_notes", "notes_before"), person.interview_notes
        )
        with refusals_shown(request, form):
            if request.POST["decision"] != "none":
                decide(member, person, request.POST["decision"], form.cleaned_data["reason"])
                messages.success(request, f"The decision on {person.name} is recorded.")
                return redirect("screening", member.project.slug)
            messages.success(request, "The notes are saved.")
    attempts = reference.attempts(person)
    shown = [comparison.work.item_id for attempt in attempts for comparison in attempt.comparisons]
    items = screening_items(member.project)
    if stop := exposure_gate(request, member, items.filter(pk__in=shown), f"the screening of {person.name}"):
        return stop
    context = {"person": person, "form": form, "attempts": attempts, "total": items.count()}
    return render(request, "screening/candidate.html", context)
