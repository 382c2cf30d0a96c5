"""Whose turn it is. Both queues ask this each time that a slot comes free.

Each caller has used some slot time, divided by its weight. The one that has used the least goes next.
"""

from collections.abc import Mapping
from typing import NamedTuple

CREDIT_SECONDS = 4.0
"""How far a caller can fall behind by being idle. So it is served at once, but saves up no more."""
# A change of caller costs a slot its reused process, so it keeps its caller until that one is this far ahead.
_TURN_SECONDS = 1.5
# What a running job is expected to cost yet. Without it, all the slots would swing from caller to caller.
_RUNNING_SECONDS = 0.5


class Usage(NamedTuple):
    """One caller's use of one lane, over all front doors."""

    queued: int = 0
    """Programs, or chunks of texts, that wait for a slot."""
    slot_seconds: float = 0.0
    running: int = 0


class Standing(NamedTuple):
    """A caller that has work waiting."""

    weight: float
    used: float
    running: int


class Turn(NamedTuple):
    caller: str
    clock: float
    """What the least served of the waiting callers has used. It never goes back."""
    raised: dict[str, float]
    """The new `used` of callers that were further behind the clock than their credit."""


def next_turn(waiting: Mapping[str, Standing], clock: float, last: str | None = None) -> Turn:
    """`last` is the caller for whom this slot has a warm process."""
    used = {name: max(one.used, clock - CREDIT_SECONDS / one.weight) for name, one in waiting.items()}
    head_start = _TURN_SECONDS / max(one.weight for one in waiting.values())

    def expected(name: str) -> float:
        weight, _, running = waiting[name]
        return used[name] + running * _RUNNING_SECONDS / weight - head_start * (name == last)

    raised = {name: now for name, now in used.items() if now > waiting[name].used}
    return Turn(min(waiting, key=expected), max(clock, min(used.values())), raised)
