from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from annotate.people.links import absolute_url, reset_path


class ClosedSignUp(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, template: str, *args: object, **kwargs: object
    ) -> None:
        # The next page already shows that one is logged in or out.
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **kwargs)

    def get_reset_password_from_key_url(self, key: str) -> str:
        return absolute_url(self.request, reset_path(key))
