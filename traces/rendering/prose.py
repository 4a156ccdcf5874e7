"""Prose, as Markdown where it uses Markdown and as it stands elsewhere.

Agents mix Markdown with logs, paths and formulas, so only syntax that hides nothing is on: a link
shows its address, and `__init__`, `2*3*4` and backslashes stay as typed.
"""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import groupby

from markdown_it import MarkdownIt

from traces.rendering.blocks import Block, Row, line_count, plain

_MARKDOWN = MarkdownIt("zero", {"breaks": True, "maxNesting": 20}).enable(
    ["heading", "list", "table", "blockquote", "newline", "backticks", "emphasis"]
)
_ITEM = re.compile(r"\s*(?:[-*]|[0-9]{1,3}\.) +\S")
_SIGNS = re.compile(r"^#{1,6} |^\s*(?:[-*]|[0-9]{1,3}\.) +\S|^\|.*\|\s*$|\*\*\w|`\w", re.MULTILINE)
_POWER = re.compile(r"[\w)\]]\*\*[\w(]")
_TAG = re.compile(r"<[^>]*>")
_ITEM_NUMBER = re.compile(r'<li value="([0-9]+)">')
_NOT_WORD = re.compile(r"[\W_]+")
_MAX_MARKDOWN = 8_000
_LINES_A_PIECE = 6


def prose_blocks(lines: Sequence[str]) -> list[Block]:
    groups = groupby(lines, key=lambda line: bool(line.strip()))
    paragraphs = (list(group) for is_text, group in groups if is_text)
    return [_as_markdown(paragraph) or plain("\n".join(paragraph)) for paragraph in paragraphs]


def _as_markdown(lines: list[str]) -> Block | None:
    text = "\n".join(lines)
    if len(text) > _MAX_MARKDOWN or not _SIGNS.search(text):
        return None
    # Markdown would flatten the indentation of a traceback, or of code that has no fence.
    if any(line.startswith(("  ", "\t")) and not _ITEM.match(line) for line in lines):
        return None
    rows = []
    for piece in _pieces(lines):
        html = _render(piece)
        if _words(unescape(_TAG.sub("", _ITEM_NUMBER.sub(r"\1", html)))) != _words(piece):
            return None  # such as a table row with more cells than its header
        rows.append(Row(html, line_count([plain(piece)])))
    return Block("div", "markdown", rows)


def _pieces(lines: list[str]) -> Iterator[str]:
    """Cut a long paragraph or list, but no table, so that a fold can fall inside it."""
    start = 0
    for n, line in enumerate(lines):
        if n - start >= _LINES_A_PIECE and not line[0].isspace() and "|" not in line:
            yield "\n".join(lines[start:n])
            start = n
    yield "\n".join(lines[start:])


def _render(text: str) -> str:
    tokens = _MARKDOWN.parse(text)
    has_power = bool(_POWER.search(text))
    for token in tokens:
        token.attrs.pop("style", None)  # table alignment, which the CSP would block
        if token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info  # the agent's own numbering
        elif token.type.startswith("heading_"):  # an agent's headings are not the page's
            token.tag = "p"
            token.attrs = {"class": "heading"} if token.nesting > 0 else {}
        for child in token.children or ():
            if child.tag == "em" or (child.tag == "strong" and (child.markup != "**" or has_power)):
                child.type, child.content = "text", child.markup
            elif child.type == "code_inline" and len(child.markup) > 2:  # talk about fences, not code
                child.type, child.content = "text", f"{child.markup}{child.content}{child.markup}"
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _words(text: str) -> str:
    return _NOT_WORD.sub("", text)
