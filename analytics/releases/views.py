from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from analytics.releases.contents import contents, left_out_sentence
from analytics.releases.copying import open_archive
from analytics.releases.cutting import cut_release
from annotate.access import also_when_archived, for_leads
from annotate.models import Member
from annotate.pages import exposure_gate, refusals_shown
from traces.wording import counted


class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=50, help_text="A release never changes, so each needs its own name.")
    base_url = forms.CharField(
        label="Base URL",
        required=False,
        help_text="Where you will publish it. It goes before the path of each log that the release carries.",
    )


@for_leads
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    stored = list(project.releases.select_related("created_by").order_by("-pk"))
    form = ReleaseForm(request.POST or None, initial={"version": f"v{len(stored) + 1}"})
    if form.is_valid():
        with refusals_shown(request, form):
            release = cut_release(project, actor=member, **form.cleaned_data)
            left_out = left_out_sentence(release.left_out)
            messages.success(
                request,
                f"Release {release.version} holds {counted(release.trace_count, 'trace')}. {left_out}",
            )
            return redirect("releases", project.slug)
    return render(
        request, "releases/releases.html", {"form": form, "releases": stored, "next": contents(project)}
    )


@for_leads
@also_when_archived
def download(request: HttpRequest, member: Member, version: str) -> HttpResponseBase:
    release = get_object_or_404(member.project.releases, version=version)
    if stop := exposure_gate(request, member, release.items.all(), f"release {version}", action="Download"):
        return stop
    with refusals_shown(request):
        archive = open_archive(release)
        return FileResponse(archive, as_attachment=True, filename=f"{member.project.slug}-{version}.zip")
    return redirect("releases", member.project.slug)
