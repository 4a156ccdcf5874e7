from django.urls import path

from analytics.releases import views

urlpatterns = [
    path("", views.releases, name="releases"),
    path("<str:version>/download/", views.download, name="download_release"),
]
