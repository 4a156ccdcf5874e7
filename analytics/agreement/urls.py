from django.urls import path

from analytics.agreement import views

urlpatterns = [
    path("", views.agreement, name="agreement"),
    path("warnings/", views.warnings, name="warnings"),
]
