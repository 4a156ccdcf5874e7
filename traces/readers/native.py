"""Rashomon's own trace format, which holds everything that any reader can give."""

from dataclasses import asdict, fields

from traces.document import Document
from traces.fields import Field
from traces.readers.whowhen import label_step
from traces.records import FAILED, SUCCEEDED, InputPart, Label, Reading, StepRecord, ToolCall, TraceRecord

NAME = "rashomon-trace"
VERSION = 1
_ABOUT = ("outcome", "is_correct", "system", "split", "metadata")


def recognises(document: Document) -> bool:
    return document.first.get("format") == NAME


def read(record: Field) -> Reading:
    if (version := record["version"].integer()) != VERSION:
        raise record["version"].error(f"is {version}, but this Rashomon reads only version {VERSION}")
    _warn_of_unknown_keys(record, TraceRecord, "format", "version", "labels", *_ABOUT)
    steps = tuple(_step(entry) for entry in record["steps"].entries())
    if not steps:
        raise record["steps"].error("is missing or empty")
    if "task" not in record:
        raise record["task"].error("is missing")
    if (outcome := record["outcome"].text()) not in ("", FAILED, SUCCEEDED):
        raise record["outcome"].error(f'must be "{FAILED}" or "{SUCCEEDED}"')
    return Reading(
        TraceRecord(
            task=record["task"].text(),
            expected_answer=record["expected_answer"].text(),
            given_answer=record["given_answer"].text(),
            system_prompts=tuple((agent, text.text()) for agent, text in record["system_prompts"].pairs()),
            steps=steps,
        ),
        labels=tuple(_label(entry, len(steps)) for entry in record["labels"].entries()),
        outcome=outcome,
        is_correct=record["is_correct"].flag(),
        system=record["system"].text(),
        split=record["split"].text(),
        metadata={} if record["metadata"].value is None else record["metadata"].other_keys(()),
    )


def write(reading: Reading) -> dict[str, object]:
    return {
        "format": NAME,
        "version": VERSION,
        **asdict(reading.trace),
        "system_prompts": dict(reading.trace.system_prompts),
        "labels": [asdict(label) for label in reading.labels],
        **{key: getattr(reading, key) for key in _ABOUT},
    }


def _warn_of_unknown_keys(record: Field, shape: type, *also: str) -> None:
    for key in record.other_keys([*(field.name for field in fields(shape)), *also]):
        record.warn(f'the unknown key "{key}" is left out; your own keys belong in "metadata"')


def _step(entry: Field) -> StepRecord:
    _warn_of_unknown_keys(entry, StepRecord)
    agent = entry["agent"].required_text()
    if not any(key in entry for key in ("content", "tool_calls", "error")):
        raise entry["content"].error("is missing")
    return StepRecord(
        agent=agent,
        speaker=entry["speaker"].text() or agent,
        content=entry["content"].text(),
        tool_calls=tuple(map(_tool_call, entry["tool_calls"].entries())),
        error=entry["error"].text(),
        inputs=tuple(map(_input, entry["inputs"].entries())),
        source_id=entry["source_id"].text(),
    )


def _tool_call(entry: Field) -> ToolCall:
    _warn_of_unknown_keys(entry, ToolCall)
    return ToolCall(
        name=entry["name"].required_text(),
        arguments=entry["arguments"].any_text(),
        result=None if entry["result"].value is None else entry["result"].any_text(),
        is_error=bool(entry["is_error"].flag()),
        id=entry["id"].text(),
    )


def _input(entry: Field) -> InputPart:
    _warn_of_unknown_keys(entry, InputPart)
    return InputPart(entry["role"].required_text(), entry["content"].any_text(), entry["name"].text())


def _label(entry: Field, step_count: int) -> Label:
    _warn_of_unknown_keys(entry, Label)
    return Label(
        step=label_step(entry["step"], step_count),
        agent=entry["agent"].text(),
        category=entry["category"].text(),
        reason=entry["reason"].text(),
        ideal_action=entry["ideal_action"].text(),
    )
