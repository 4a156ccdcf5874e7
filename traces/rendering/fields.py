"""JSON as a list of named values."""

from collections.abc import Iterator
from html import escape

from traces.rendering.blocks import Block, Row, pieces, text_row
from traces.text import storable

_LINES_A_ROW = 4


class Pairs(list[tuple[str, object]]):
    """An object's members in their order."""


class Number(str):
    """A number's own digits."""


def fields_block(value: object) -> Block:
    return Block("dl", "fields", list(_rows(value)))


def _rows(root: object) -> Iterator[Row]:
    pending: list[tuple[str, object]] = [("", root)]
    while pending:
        name, value = pending.pop()
        if verdict := _verdict(value):
            answer, reason = verdict
            html = f"<b>{_html(answer)}</b> {_html(reason)}"
            yield _row(name.replace("_", " "), html, len(answer) + len(reason))
        elif isinstance(value, Pairs) and value:
            pending += [(f"{name}.{key}" if name else key, entry) for key, entry in reversed(value)]
        elif isinstance(value, list) and value:
            pending += reversed([(f"{name}[{n}]", entry) for n, entry in enumerate(value)])
        else:
            yield from _leaf(name, _word(value))


def _leaf(name: str, text: str) -> Iterator[Row]:
    parts = [piece for line in text.splitlines(keepends=True) for piece in pieces(line)] or [""]
    for start in range(0, len(parts), _LINES_A_ROW):
        group = parts[start : start + _LINES_A_ROW]
        row = _row("" if start else name, _html("".join(group)), 0)
        yield Row(row.html, sum(text_row("", len(part)).lines for part in group))


def _row(name: str, html: str, length: int) -> Row:
    return text_row(f"<dt>{_html(name)}</dt><dd>{html}</dd>", length)


def _verdict(value: object) -> tuple[str, str] | None:
    """A Magentic-One ledger gives each answer with its reason."""
    if not isinstance(value, Pairs) or sorted(key for key, _ in value) != ["answer", "reason"]:
        return None
    members = dict(value)
    if any(isinstance(member, list) for member in members.values()):
        return None
    return _word(members["answer"]), _word(members["reason"])


def _word(value: object) -> str:
    if isinstance(value, str):
        return value or '""'
    if isinstance(value, list):
        return "{}" if isinstance(value, Pairs) else "[]"
    return {None: "null", True: "true", False: "false"}[value if isinstance(value, bool) else None]


def _html(text: str) -> str:
    return escape(storable(text), quote=False)  # JSON escapes can spell what the import replaced
