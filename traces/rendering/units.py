"""Cut a text into units: a line of prose, or a whole fenced block, JSON value or list of tool calls."""

import json
import re
from dataclasses import dataclass, field
from enum import Enum, auto

from traces.rendering.fields import Number, Pairs
from traces.rendering.reprs import read_calls

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
_JSON_START = re.compile(r'[ \t]*(?=\{\s*"|\[\s*\{)')
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")
# Numbers and repeated keys are kept as written.
_DECODER = json.JSONDecoder(
    object_pairs_hook=Pairs, parse_float=Number, parse_int=Number, parse_constant=Number, strict=False
)
_MAX_FALSE_STARTS = 30  # each may scan the rest of the text


class Kind(Enum):
    LINE = auto()
    CODE = auto()
    JSON = auto()
    CALLS = auto()


@dataclass(frozen=True)
class Unit:
    kind: Kind
    text: str
    value: object = field(default=None, compare=False)  # the language, or what was parsed


def split_units(text: str) -> list[Unit]:
    units = []
    offset = false_starts = 0
    while offset < len(text):
        end = text.find("\n", offset)
        end = len(text) if end < 0 else end
        line = text[offset:end]
        found = None
        if false_starts < _MAX_FALSE_STARTS and (_FENCE.match(line) or _JSON_START.match(text, offset)):
            found = _fenced(text, offset) or _json(text, offset)
            false_starts += found is None
        elif calls := read_calls(line):
            found = Unit(Kind.CALLS, line, calls), end + 1
        unit, offset = found or (Unit(Kind.LINE, line.removesuffix("\r")), end + 1)
        units.append(unit)
    return units


def parse_json(text: str) -> object | None:
    found = _json(text.strip(), 0)
    return found[0].value if found and found[1] == len(text.strip()) else None


def _fenced(text: str, offset: int) -> tuple[Unit, int] | None:
    if not (opening := _FENCE.match(text, offset)):
        return None
    for closing in _FENCE.finditer(text, opening.end()):
        if closing[1].startswith(opening[1]) and not closing[2].strip():
            code = text[opening.end() + 1 : closing.start()].removesuffix("\n")
            return Unit(Kind.CODE, code, opening[2].strip()), closing.end() + 1
    return None


def _json(text: str, offset: int) -> tuple[Unit, int] | None:
    if not (start := _JSON_START.match(text, offset)):
        return None
    try:
        value, end = _DECODER.raw_decode(text, start.end())
    except (ValueError, RecursionError):
        return None
    line_end = _LINE_END.match(text, end)
    return (Unit(Kind.JSON, text[offset:end], value), line_end.end()) if line_end else None
