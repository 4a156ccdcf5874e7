from annotate.errors import DomainError
from traces.text import storable

MAX_LENGTH = 100_000


def checked_text(text: str, what: str) -> str:
    """Typed text is kept exactly, spaces and line breaks included, but for what no database stores."""
    if len(text) > MAX_LENGTH:
        raise DomainError(f"{what} has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return storable(text)
