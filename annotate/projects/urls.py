from django.urls import path

from annotate.projects import views

urlpatterns = [
    path("", views.overview, name="project"),
    path("guideline/", views.guideline, name="guideline"),
]
