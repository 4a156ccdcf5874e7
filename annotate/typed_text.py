from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from annotate.errors import DomainError
from traces.text import storable

MAX_LENGTH = 100_000


def checked_text(text: str, what: str) -> str:
    """Typed text is kept exactly, spaces and line breaks included, but for what no database stores."""
    if len(text) > MAX_LENGTH:
        raise DomainError(f"{what} has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return storable(text)


class TypedText(forms.CharField):
    """A form's text area. Browsers send its line breaks as CRLF."""

    def __init__(self, *, rows: int = 3, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)
        self.validators.append(MaxLengthValidator(MAX_LENGTH))  # not as `maxlength`, which cuts a paste short

    def to_python(self, value: Any) -> str:
        return storable(super().to_python(value) or "").replace("\r\n", "\n")
