from django.urls import path

from analytics.review import views

urlpatterns = [
    path("<slug:split>/<int:number>/", views.review, name="review"),
    path("<slug:split>/<int:number>/steps/<int:position>/<slug:view>/", views.step_view, name="review_step"),
]
