from django.urls import path

from annotate.items import views

urlpatterns = [
    path("", views.item_list, name="items"),
    path("<slug:split>/<int:number>/", views.item_seats, name="item"),
]
