from allauth.account import views as allauth
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.models import Project
from annotate.pages import refusals_shown
from annotate.people import first_lead, invitations
from annotate.people.forms import AccountForm, FirstLeadForm, InvitedForm
from annotate.people.services import create_account


@login_not_required
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not first_lead.accepts(token):
        raise Http404
    form = (AccountForm if Project.objects.exists() else FirstLeadForm)(request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        with refusals_shown(request, form):
            user = first_lead.create_first_lead(
                data["username"], data["password"], data.get("project_name", "")
            )
            login(request, user)
            return redirect("home")
    return render(request, "people/set_up.html", {"form": form})


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if (found := invitations.find(token)) is None:
        return render(request, "people/invitation_over.html", status=404)
    user = request.user if request.user.is_authenticated else None
    form = InvitedForm(request.POST or None, initial={"email": found.email})
    if request.method == "POST" and (user or form.is_valid()):
        with refusals_shown(request):
            with transaction.atomic():
                if user is None:
                    data = form.cleaned_data
                    user = create_account(data["username"], data["password"], email=data["email"])
                invitations.accept(token, user)
            if not request.user.is_authenticated:
                login(request, user)
            return redirect("project", found.project.slug)
    return render(request, "people/invitation.html", {"form": form, "invitation": found})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return render(request, "people/no_mail.html")
    try:
        response: HttpResponse = allauth.password_reset(request)
    except OSError:
        return render(request, "people/no_mail.html", {"failed": True})
    return response
