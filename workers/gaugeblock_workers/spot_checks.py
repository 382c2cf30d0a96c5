"""Scoring a sample of answers both ways, and turning reuse off if they keep disagreeing."""

import logging
import math
import random
from collections import Counter
from collections.abc import Callable
from typing import Literal, TypeAlias

from gaugeblock.results import Result

log = logging.getLogger(__name__)

ReuseMode: TypeAlias = Literal["on", "off"]
Score: TypeAlias = Callable[[], Result]
DISAGREEMENTS = "reuse_disagreements"
SAMPLED_SHARE = 0.01
# A verdict that hangs on the kernel's last digits, or on a time limit, varies between fresh forks too.
# Chance makes the same disagreement five times running in one check of 512 at most.
_REPEATS = 4


class Reuse:
    """Whether plain programs may share a process. Slots that share one of these stop together."""

    def __init__(self, mode: ReuseMode = "on", sampled_share: float = SAMPLED_SHARE) -> None:
        self.on, self._sampled_share = mode == "on", sampled_share

    def spot_checked(self, reused: Result, again: Score, afresh: Score, events: Counter[str]) -> Result:
        """Where both were made, the fresh fork's verdict is the one that counts."""
        if random.random() >= self._sampled_share:
            return reused
        fresh = afresh()
        events["reuse_checked"] += 1
        if _agree(reused, fresh):
            return fresh
        both = {"reused": f"{reused.outcome} {reused.reward}", "fresh": f"{fresh.outcome} {fresh.reward}"}
        both["kind"] = str(fresh.kind)
        if all(_agree(reused, again()) and _agree(fresh, afresh()) for _ in range(_REPEATS)):
            events[DISAGREEMENTS] += 1
            self.on = False
            log.error("a reused process disagreed with a fresh fork, so reuse is off", extra=both)
        else:
            events["reuse_unsteady"] += 1
            log.warning("an answer's verdict varies from run to run", extra=both)
        return fresh


def _agree(one: Result, other: Result) -> bool:
    same_reward = math.isclose(one.reward or 0, other.reward or 0, abs_tol=1e-6)
    return same_reward and (one.outcome, one.cause, one.failed_checks) == (
        other.outcome,
        other.cause,
        other.failed_checks,
    )
