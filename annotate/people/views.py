from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.errors import DomainError
from annotate.models import Project
from annotate.people import first_lead
from annotate.people.forms import AccountForm, FirstLeadForm


@login_not_required
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not first_lead.accepts(token):
        raise Http404
    form = (AccountForm if Project.objects.exists() else FirstLeadForm)(request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            user = first_lead.create_first_lead(
                data["username"], data["password"], data.get("project_name", "")
            )
        except DomainError as error:
            form.add_error(None, str(error))
        else:
            login(request, user)
            return redirect("home")
    return render(request, "people/set_up.html", {"form": form})
