from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotate.access import also_when_archived, for_leads
from annotate.errors import ARCHIVED, DomainError
from annotate.models import Member
from annotate.pages import number_in, refusals_shown
from annotate.people import invitations
from annotate.people.links import absolute_url
from annotate.progress.workload import annotators_of, workloads
from annotate.team import services
from annotate.team.forms import InvitationForm, MemberForm
from traces.wording import counted


@for_leads
def people(request: HttpRequest, member: Member) -> HttpResponse:
    form, link = InvitationForm(request.POST or None), ""
    if not settings.EMAIL_HOST:
        del form.fields["email"]
    if form.is_valid():
        invitation, token = invitations.invite(member, **form.cleaned_data)
        # Shown in this answer only: the link is stored nowhere.
        link = absolute_url(request, reverse("invitation", args=[token]))
        if invitation.email:
            with refusals_shown(request):
                invitations.send(invitation, link)
                messages.success(request, f"Sent to {invitation.email}.")
    context = {
        "form": form,
        "link": link,
        "people": workloads(member.project),
        "invitations": invitations.pending().filter(project=member.project).order_by("-pk"),
    }
    return render(request, "team/people.html", context)


@require_POST
@for_leads
def revoke(request: HttpRequest, member: Member) -> HttpResponse:
    with refusals_shown(request):
        invitations.revoke(member, number_in(request.POST, "invitation"))
    return redirect("people", member.project.slug)


@for_leads
@also_when_archived
def person(request: HttpRequest, member: Member, person_id: int) -> HttpResponse:
    found = get_object_or_404(workloads(member.project), pk=person_id)
    action = request.POST.get("action")
    form = MemberForm(request.POST if action == "roles" else None, initial=vars(found))
    link = ""
    with refusals_shown(request):
        if member.project.is_archived and action not in (None, "deactivate"):
            raise DomainError(ARCHIVED)
        if action == "reset":
            link = absolute_url(request, services.reset_link(member, found))
        elif action and (action != "roles" or form.is_valid()):
            messages.success(request, _act(request, member, found, action, form))
            return redirect("home") if found == member else redirect("person", member.project.slug, found.pk)
    context = {
        "person": found,
        "form": form,
        "link": link,
        "may_reset": services.resettable_account(member, found) is not None,
        "successors": annotators_of(member.project).exclude(pk=found.pk),
    }
    return render(request, "team/person.html", context)


def _act(request: HttpRequest, lead: Member, person: Member, action: str, form: MemberForm) -> str:
    match action:
        case "roles":
            services.change_member(lead, person, **form.cleaned_data)
            return "Saved."
        case "deactivate" | "reactivate":
            services.set_access(lead, person, is_active=action == "reactivate")
            return f"The access of {person.name} {'is restored' if person.is_active else 'has ended'}."
        case "exclude":
            return f"Excluded {counted(services.exclude_work(lead, person), 'submission')}."
        case "restore":
            restored, left = services.restore_work(lead, person)
            return f"Restored {counted(restored, 'submission')}; {left} found no free seat."
        case "replace":
            successor = get_object_or_404(lead.project.members, pk=number_in(request.POST, "successor"))
            handed, left = services.replace_dropout(lead, person, successor)
            return f"{successor.name} took over {counted(handed, 'seat')}; {left} are free for others."
    raise Http404
