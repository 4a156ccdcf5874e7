"""What the workspace's script sends, checked."""

import json
import re

from annotate.models.work import Level
from annotate.typed_text import checked_text
from annotate.workspace.clocks import Clock
from annotate.workspace.drafts import Content, Progress, Version
from traces.errors import ReadError
from traces.fields import Field

_TAB = re.compile(r"[a-z0-9]{1,32}")


def parse(body: bytes) -> Field:
    try:
        return Field(json.loads(body))
    except (ValueError, RecursionError):
        raise ReadError("the request is not JSON") from None


def edits(payload: Field) -> list[Version]:
    return [
        Version(
            _natural(entry["step"]),
            _content(entry["content"], _natural(entry["step"])),
            _clock(entry["clock"]),
        )
        for entry in payload["edits"].entries()
    ]


def progress(payload: Field) -> Progress | None:
    if (field := payload["progress"]).value is None:
        return None
    return Progress(
        tab=_tab(field["tab"].text(), field),
        seconds=_natural(field["seconds"]),
        seen=[_natural(entry) for entry in field["seen"].entries()],
        position=_natural(field["position"]),
    )


def shown(payload: Field) -> dict[int, Clock]:
    return {_natural(entry["step"]): _clock(entry["clock"]) for entry in payload["shown"].entries()}


def _content(field: Field, step: int) -> Content:
    def text(name: str) -> str:
        return checked_text(field[name].text(), f"The text in step {step}")

    return Content(
        is_marked=bool(field["is_marked"].flag()),
        category_id=None if field["category_id"].value is None else _natural(field["category_id"]),
        reason=text("reason"),
        ideal_action=text("ideal_action"),
        is_decisive=bool(field["is_decisive"].flag()),
        confidence=_level(field["confidence"]),
        severity=_level(field["severity"]),
        steps_for=text("steps_for"),
        steps_against=text("steps_against"),
    )


def _clock(field: Field) -> Clock:
    clock = {_tab(tab, field): _natural(count) for tab, count in field.pairs()}
    if not clock or not all(clock.values()):
        raise field.error("must count at least one edit for each tab")
    return clock


def _tab(name: str, field: Field) -> str:
    if not _TAB.fullmatch(name):
        raise field.error("has a faulty tab name")
    return name


def _level(field: Field) -> str:
    if (level := field.text()) not in ("", *Level.values):
        raise field.error(f"must be one of {', '.join(Level.values)}")
    return level


def _natural(field: Field) -> int:
    if (number := field.integer()) < 0:
        raise field.error("must not be negative")
    return number
