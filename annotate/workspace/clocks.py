"""Vector clocks, which version every save of a draft.

A clock counts, for each tab, the edits of that tab that a text includes. So a late or repeated save is
known to be old, and two tabs that each typed something are known to conflict, in any order of arrival.
static/js/workspace/clocks.js is the browser's half.
"""

from collections.abc import Mapping

Clock = Mapping[str, int]


def includes(clock: Clock, other: Clock) -> bool:
    return all(clock.get(tab, 0) >= edits for tab, edits in other.items())
