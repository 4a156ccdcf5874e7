"""Find runs of text that an earlier step holds word for word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from traces.rendering.units import Kind, Unit

_MIN_CHARACTERS = 300  # a shorter run is quicker read again than unfolded
_PLACES_KEPT = 4  # for each line; this bounds the search
_MAX_MISSES = 20_000  # comparisons that led to no run, for each text


@dataclass(frozen=True)
class Run:
    units: Sequence[Unit]
    repeats: int | None  # the step that has this text, if one does


class Repeats:
    def __init__(self) -> None:
        self._texts: list[tuple[int, Sequence[Unit]]] = []
        self._places: dict[Unit, list[tuple[int, int]]] = defaultdict(list)
        self._waiting: list[Sequence[Unit]] = []

    def runs(self, units: Sequence[Unit]) -> Iterator[Run]:
        """Split one text of the current step into new runs and repeated ones."""
        self._waiting.append(units)
        start = index = misses = 0
        while index < len(units) and misses < _MAX_MISSES:
            length, step = self._longest(units, index)
            run = units[index : index + length]
            if sum(len(unit.text) for unit in run) < _MIN_CHARACTERS:
                index += 1
                misses += length
                continue
            if start < index:
                yield Run(units[start:index], None)
            yield Run(run, step)
            start = index = index + length
        if start < len(units):
            yield Run(units[start:], None)

    def end_step(self, position: int) -> None:
        for units in self._waiting:
            for index, unit in enumerate(units):
                if (unit.text.strip() or unit.kind != Kind.LINE) and len(self._places[unit]) < _PLACES_KEPT:
                    self._places[unit].append((len(self._texts), index))
            self._texts.append((position, units))
        self._waiting = []

    def _longest(self, units: Sequence[Unit], index: int) -> tuple[int, int | None]:
        best, step = 0, None
        for text, start in self._places.get(units[index], ()):
            position, earlier = self._texts[text]
            limit = min(len(units) - index, len(earlier) - start)
            length = next((n for n in range(limit) if units[index + n] != earlier[start + n]), limit)
            if length > best:
                best, step = length, position
        return best, step
