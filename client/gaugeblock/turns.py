"""Trying again: what a model is told of a wrong answer, and what its last answer is paid."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from gaugeblock.kinds import registry
from gaugeblock.results import Check, Result
from gaugeblock.text import printable

Disclosure: TypeAlias = Literal["errors", "names", "measurements"]

PENALTY = 0.1
# With none, the best policy is to send junk and read the answer off the feedback.
LEAST_PENALTY = 0.01
# How a model's server refuses what a request holds, as against being down or misconfigured.
REFUSALS = (400, 413, 422)

_MOST_CHECKS = 20
_AGAIN = "Reply with the whole corrected program, in one Python code block."
# Such as <|im_end|>, </s> and [INST], which a chat template would read as the end of a message.
_TOKEN = re.compile(r"<[^\s<>]+>|\[/?[A-Z_]{3,}\]")


@dataclass(frozen=True)
class Turns:
    """The rules of an episode. Each method takes the results of its answers so far."""

    max_turns: int = 1
    penalty: float = PENALTY
    feedback: Disclosure = "names"

    def __post_init__(self) -> None:
        if self.max_turns < 1:
            raise ValueError(f"max_turns should be 1 or more, not {self.max_turns}")
        if not LEAST_PENALTY <= self.penalty <= 1:
            raise ValueError(f"the turn penalty should be {LEAST_PENALTY} to 1, not {self.penalty}")
        if self.feedback not in get_args(Disclosure):
            raise ValueError(f"feedback should be {', '.join(get_args(Disclosure))}, not {self.feedback!r}")

    def follow_up(self, results: Sequence[Result]) -> str | None:
        """The next message to the model, or None if the episode is over. Raises if there was no score."""
        last = results[-1].raise_for_status()
        kind = registry.named(last.kind)
        if len(results) >= self.max_turns or last.outcome == "pass" or not kind.correctable:
            return None
        if not last.checks:
            return f"Your reply gave no part that can be measured.\nError: {_inert(last.detail)}\n\n{_AGAIN}"
        if self.feedback == "errors":
            return None
        failed = [check for check in last.checks if not check.passed]
        if self.feedback == "names":
            lines = list(dict.fromkeys(kind.feedback.bare_name(check.name) for check in failed))
        else:
            lines = list(map(_with_measurements, failed))
        if len(lines) > _MOST_CHECKS:
            lines[_MOST_CHECKS:] = [f"and {len(lines) - _MOST_CHECKS} more"]
        listed = "".join(f"- {_inert(line, 600)}\n" for line in lines)
        return f"Your part was built, but it fails these checks:\n{listed}\n{_AGAIN}"

    def paid(self, results: Sequence[Result], label: Mapping[str, Any]) -> float:
        """The last answer's reward, less the penalties. Raises if there was no score."""
        last = results[-1].raise_for_status()
        assert last.reward is not None
        if len(results) == 1:
            return last.reward
        # Where a pass can earn less than 1, a later answer could otherwise overtake a right first one.
        ceiling = registry.named(last.kind).least_for_a_pass(label) - LEAST_PENALTY
        return round(min(last.reward - self.penalty * (len(results) - 1), ceiling), 9)


def _with_measurements(check: Check) -> str:
    return f"{check.name}: {check.measured}; wanted {check.wanted}"


def _inert(text: str, limit: int = 300) -> str:
    """One line that opens no code block and holds no special token, whatever the program raised."""
    spaced = _TOKEN.sub(
        lambda token: f"{token[0][0]} {token[0][1:-1]} {token[0][-1]}", printable(text, limit)
    )
    return spaced.replace("`", "'")[:limit]
