"""One text, such as a message or a tool's result, as blocks."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from traces.rendering.blocks import Block, Row, caption, line_count, plain, to_html
from traces.rendering.code import code_blocks
from traces.rendering.fields import fields_block
from traces.rendering.prose import prose_blocks
from traces.rendering.repeats import Repeats
from traces.rendering.reprs import PrintedCall
from traces.rendering.units import Kind, Unit, parse_json, split_units
from traces.text import storable

_ASIDE_FIELDS = 5
_MAX_PARSED = 300_000  # beyond this a text is a dump, and is shown as it stands


def text_blocks(text: str, repeats: Repeats | None = None) -> list[Block]:
    if len(text) > _MAX_PARSED:
        return [plain(text)]
    units = split_units(text)
    if repeats is None:
        return _blocks(units)
    blocks = []
    for run in repeats.runs(units):
        inner = _blocks(run.units)
        blocks += inner if run.repeats is None else [_repeat(inner, run.units, run.repeats)]
    return blocks


def tool_caption(title: str, name: str, note: str = "") -> Block:
    return caption(
        f"{title} <code>{escape(name)}</code> {escape(note)}" if name else f"{title} {escape(note)}"
    )


def _blocks(units: Sequence[Unit]) -> list[Block]:
    blocks = []
    for kind, group in groupby(units, key=lambda unit: unit.kind):
        if kind == Kind.LINE:
            blocks += prose_blocks([unit.text for unit in group])
        else:
            for unit in group:
                whole = _whole(unit)
                # A page's metadata should not push the page's text below the fold.
                is_aside = unit.kind == Kind.JSON and unit is not units[0] and unit is not units[-1]
                blocks += [_aside(whole)] if is_aside and len(whole[0].rows) > _ASIDE_FIELDS else whole
    return blocks


def _aside(blocks: Sequence[Block]) -> Block:
    summary = f"<summary>{len(blocks[0].rows):,} JSON fields</summary>"
    return Block("details", "fold", [Row(summary + to_html(blocks))])


def _whole(unit: Unit) -> list[Block]:
    if unit.kind == Kind.JSON:
        return [fields_block(unit.value)]
    if isinstance(unit.value, list):
        return [block for call in unit.value for block in _printed_call(call)]
    if unit.value == "json" and (value := parse_json(unit.text)):
        return [caption("json"), fields_block(value)]
    return code_blocks(unit.text, str(unit.value))


def _printed_call(call: PrintedCall) -> list[Block]:
    values = {key: storable(str(value)) for key, value in call.values.items()}
    name = values.pop("name", "")
    texts = [values.pop(key) for key in ("arguments", "content") if key in values]
    note = " ".join(f"{key}={value}" for key, value in values.items())
    return [tool_caption(call.title, name, note), *(block for text in texts for block in text_blocks(text))]


def _repeat(inner: Sequence[Block], units: Sequence[Unit], step: int) -> Block:
    start = escape(" ".join(" ".join(unit.text[:80] for unit in units[:3]).split())[:80])
    html = (
        f"<details><summary>{line_count(inner):,} repeated lines: <i>{start}</i></summary>"
        f'{to_html(inner)}</details><a href="#step-{step}">as in step {step}</a>'
    )
    return Block("div", "repeat", [Row(html)])
