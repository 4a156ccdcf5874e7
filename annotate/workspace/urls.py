from django.urls import include, path

from annotate.workspace import views

item_patterns = [
    path("", views.workspace, name="annotate"),
    path("save/", views.save, name="save"),
    path("submit/", views.submit, name="submit"),
    path("skip/", views.skip, name="skip"),
    path("reopen/", views.reopen, name="reopen"),
    path("steps/<int:position>/raw/", views.raw_step, name="raw_step"),
    path("steps/<int:position>/inputs/", views.step_inputs, name="step_inputs"),
]
urlpatterns = [path("annotate/<slug:split>/<int:number>/", include(item_patterns))]
