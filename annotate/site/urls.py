from django.urls import include, path

from annotate.projects.views import home
from annotate.site.views import healthz

project_patterns = [
    path("", include("annotate.projects.urls")),
    path("", include("annotate.assignment.urls")),
    path("", include("annotate.workspace.urls")),
    path("agreement/", include("analytics.agreement.urls")),
    path("releases/", include("analytics.releases.urls")),
]
urlpatterns = [
    path("", home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("annotate.people.urls")),
    path("p/<slug:slug>/", include(project_patterns)),
]
