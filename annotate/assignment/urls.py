from django.urls import path

from annotate.assignment import views

urlpatterns = [
    path("queue/", views.queue, name="queue"),
    path("next/", views.next_trace, name="next"),
]
