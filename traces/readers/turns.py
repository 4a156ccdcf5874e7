"""What Who&When files and console logs share: labelled turns of plain text."""

import re
from collections.abc import Sequence

from traces.records import StepRecord

_QUALIFIED = re.compile(r"([^(]*[^(\s]) \((.+)\)")
_FINAL_ANSWER = re.compile(r"FINAL ANSWER:[ \t]*(.*)")


def agent_of(speaker: str) -> str:
    """`Orchestrator (thought)` is Orchestrator, but `TextMessage (user)` is user."""
    if match := _QUALIFIED.fullmatch(speaker):
        return match[2] if match[1].endswith(("Message", "Event")) and " " not in match[1] else match[1]
    return speaker


def turn(speaker: str, content: str) -> StepRecord:
    return StepRecord(agent=agent_of(speaker), speaker=speaker, content=content)


def given_answer(steps: Sequence[StepRecord]) -> str:
    for step in reversed(steps):
        if answers := _FINAL_ANSWER.findall(step.content):
            return str(answers[-1]).strip()
    return ""
