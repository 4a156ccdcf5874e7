from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String
from pygments.util import ClassNotFound

from traces.rendering.blocks import Block, caption, plain, text_row

_CLASSES = (
    (Comment, "c"),
    (Keyword, "k"),
    (String, "s"),
    (Number, "n"),
    (Name.Function, "f"),
    (Name.Tag, "f"),
)
_MAX_HIGHLIGHTED = 20_000
_MAX_LINE = 1_000  # some lexers take quadratic time on one long line


def code_blocks(code: str, info: str) -> list[Block]:
    lexer = _lexer(info.split()[0].lower()[:30]) if info else None
    code = code.replace("\r\n", "\n")
    block = _highlighted(code, lexer) if lexer else None
    return [*([caption(escape(info))] if info else []), block or plain(code, "pre", "code")]


def _highlighted(code: str, lexer: Lexer) -> Block | None:
    lines = code.split("\n")
    if len(code) > _MAX_HIGHLIGHTED or max(map(len, lines)) > _MAX_LINE:
        return None
    tokens = list(lexer.get_tokens(code + "\n"))
    if "".join(text for _, text in tokens) != code + "\n":
        return None
    rows: list[list[str]] = [[]]
    for kind, text in tokens:
        name = next((name for family, name in _CLASSES if kind[: len(family)] == family), "")
        for n, part in enumerate(text.split("\n")):
            if n:
                rows.append([])
            html = escape(part, quote=False)
            rows[-1].append(f'<span class="{name}">{html}</span>' if name and part else html)
    return Block(
        "pre",
        "code",
        [text_row("".join(row) + "\n", len(line)) for row, line in zip(rows, lines, strict=False)],
    )


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
