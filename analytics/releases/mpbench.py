"""The files of the MP-Bench layout. Key order and string values are part of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traces.records import TraceRecord


@dataclass(frozen=True)
class ReleasedMark:
    step: int
    category: str
    reason: str
    ideal_action: str


def encode(value: Mapping[str, object]) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=4, allow_nan=False) + "\n").encode()


def release_file(log_source: str, marks: Sequence[ReleasedMark]) -> dict[str, object]:
    return {"log_source": log_source, "annotation": [_annotation(mark.step, mark) for mark in marks]}


def annotated_file(
    trace: TraceRecord, is_correct: bool | None, marks: Sequence[ReleasedMark]
) -> dict[str, object]:
    by_step = {mark.step: mark for mark in marks}
    return {
        "is_correct": is_correct,
        "question": trace.task,
        "ground_truth": trace.expected_answer,
        "history": [
            {"content": step.text, "role": step.speaker, **_annotation(position, by_step.get(position))}
            for position, step in enumerate(trace.steps)
        ],
        "system_prompt": dict(trace.system_prompts),
    }


def _annotation(position: int, mark: ReleasedMark | None) -> dict[str, str]:
    return {
        "step": str(position),
        "fail_annotation": "1" if mark else "0",
        "fail_category": mark.category if mark else "",
        "fail_reason": mark.reason if mark else "",
        "ideal_action": mark.ideal_action if mark else "",
    }
