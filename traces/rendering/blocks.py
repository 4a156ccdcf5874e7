"""Blocks of rows: the common shape of prose, code and fields, so that one rule can fold them all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

LINE_WIDTH = 100  # characters that fill about one line of the page
_PIECE = 600  # a longer line is cut into rows, so that a fold can fall inside it
_SHOWN_LINES = 12
_UNFOLDED_LINES = 20  # the gap between the two saves a click for just a few lines
_ROWS_A_CHUNK = 100
_BREAK = re.compile(r"\s(?=\S*$)")


@dataclass(frozen=True)
class Row:
    html: str
    lines: int = 1  # about how many it takes on the page


@dataclass(frozen=True)
class Block:
    tag: str
    kind: str  # its CSS class
    rows: Sequence[Row]


def text_row(html: str, length: int) -> Row:
    return Row(html, 1 + length // LINE_WIDTH)


def pieces(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _PIECE:
        space = _BREAK.search(line, start + _PIECE - 40, start + _PIECE)
        end = space.end() if space else start + _PIECE
        yield line[start:end]
        start = end
    yield line[start:]


def plain(text: str, tag: str = "div", kind: str = "plain") -> Block:
    parts = (piece for line in text.split("\n") for piece in pieces(line + "\n"))
    return Block(tag, kind, [text_row(escape(part, quote=False), len(part)) for part in parts])


def caption(html: str) -> Block:
    return Block("p", "caption", [Row(html)])


def to_html(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        # The browser lays out only those chunks of a huge block that are near the screen.
        kind = f"{block.kind} chunk" if len(block.rows) > _ROWS_A_CHUNK else block.kind
        for start in range(0, len(block.rows), _ROWS_A_CHUNK):
            rows = "".join(row.html for row in block.rows[start : start + _ROWS_A_CHUNK])
            # The parser drops one line break after <pre>; this one is there to be dropped.
            parts.append(f'<{block.tag} class="{kind}">{chr(10) * (block.tag == "pre")}{rows}</{block.tag}>')
    return "".join(parts)


def line_count(blocks: Sequence[Block]) -> int:
    return sum(row.lines for block in blocks for row in block.rows)


def folded_html(blocks: Sequence[Block], *, packed: bool = False) -> str:
    """With `packed`, the folded part is left for static/js/reading/folds.js to parse."""
    if line_count(blocks) <= _UNFOLDED_LINES:
        return to_html(blocks)
    head, rest = _split(blocks)
    summary = f"{line_count(rest):,} {'more ' if head else ''}lines"
    inner = f"<noscript>{to_html(rest)}</noscript>" if packed else to_html(rest)
    return f'{to_html(head)}<details class="fold"><summary>{summary}</summary>{inner}</details>'


def _split(blocks: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    shown = 0
    for index, block in enumerate(blocks):
        for count, row in enumerate(block.rows):
            if shown >= _SHOWN_LINES or shown + row.lines > _UNFOLDED_LINES:
                head = [*blocks[:index], replace(block, rows=block.rows[:count])]
                rest = [replace(block, rows=block.rows[count:]), *blocks[index + 1 :]]
                return [block for block in head if block.rows], rest
            shown += row.lines
    return list(blocks), []
