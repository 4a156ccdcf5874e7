"""Traces as plain data, which is what readers give and exports take."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

FAILED = "failed"
SUCCEEDED = "succeeded"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str = ""
    result: str | None = None
    is_error: bool = False
    id: str = ""


@dataclass(frozen=True)
class InputPart:
    """One part of what a model was given: a message, or the list of its tools."""

    role: str
    content: str
    name: str = ""


@dataclass(frozen=True)
class StepRecord:
    agent: str
    speaker: str  # the source's whole label, such as "Orchestrator (thought)"
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    error: str = ""
    inputs: tuple[InputPart, ...] = ()
    source_id: str = ""

    @property
    def text(self) -> str:
        """The canonical text, which exports use. Stored hashes depend on this layout."""
        parts = [self.content] if self.content else []
        for call in self.tool_calls:
            parts.append(f"[Tool call: {call.name}]\n{call.arguments}")
            if call.result is not None:
                parts.append(f"[Tool {'error' if call.is_error else 'result'}: {call.name}]\n{call.result}")
        if self.error:
            parts.append(f"[Error]\n{self.error}")
        return "\n\n".join(parts)


@dataclass(frozen=True)
class TraceRecord:
    task: str
    steps: tuple[StepRecord, ...]
    expected_answer: str = ""
    given_answer: str = ""
    system_prompts: tuple[tuple[str, str], ...] = ()

    @cached_property
    def digest(self) -> str:
        """The trace's address: a hash of all its content, and of no label."""
        return _sha256([self.task, self.steps, self.expected_answer, self.given_answer, self.system_prompts])

    @cached_property
    def text_digest(self) -> str:
        """A hash of what every format carries, so that an exported copy counts as a duplicate."""
        steps = [(step.speaker, step.text) for step in self.steps]
        return _sha256([self.task, self.expected_answer, sorted(self.system_prompts), steps])


@dataclass(frozen=True)
class Label:
    """A judgement that came with the file."""

    step: int | None
    agent: str = ""
    category: str = ""
    reason: str = ""
    ideal_action: str = ""


@dataclass(frozen=True)
class Reading:
    """A trace together with all else that its source says about it."""

    trace: TraceRecord
    labels: tuple[Label, ...] = ()
    outcome: str = ""
    is_correct: bool | None = None  # only the source's own key of that name, for MP-Bench's annotated files
    system: str = ""
    split: str = ""
    metadata: Mapping[str, object] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    format: str = ""
    source: tuple[tuple[str, bytes], ...] = ()  # the record as it came, by file name
    builder_reads: bool = False  # whether MP-Bench's builder finds these same steps in the file

    @cached_property
    def source_digest(self) -> str:
        return _sha256([hashlib.sha256(data).hexdigest() for _, data in self.source])


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":"), default=vars).encode()).hexdigest()
