from allauth.account import views as allauth
from django.urls import path

from annotate.people import views

# Only the parts of allauth that are used are routed: there is no sign-up page to close.
urlpatterns = [
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/change/", allauth.password_change, name="account_change_password"),
    path("set-up/<str:token>/", views.set_up, name="set_up"),
]
