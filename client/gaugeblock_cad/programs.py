"""The reward of any task that is answered with a program."""

from abc import ABC, abstractmethod
from typing import Any, TypeVar

import verifiers.v1 as vf
from pydantic import Field

from gaugeblock import Result
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields
from gaugeblock.replies import reply_text
from gaugeblock.trainers.verifiers import raw_reply, record_verdict
from gaugeblock.turns import Turns

DataT = TypeVar("DataT", bound=vf.TaskData)
ConfigT = TypeVar("ConfigT", bound=vf.TaskConfig)


class Attempts(vf.State):
    """What the environment has scored between turns."""

    turns: Turns = Turns()
    results: list[Result] = Field(default_factory=list)


class ProgramTask(vf.Task[DataT, Attempts, ConfigT], ABC):
    @abstractmethod
    def label(self) -> Fields:
        """The submission without its reply."""

    async def judge(self, trace: vf.Trace) -> Result:
        """Scores the latest reply. Raises unless it is scored."""
        label = self.label()
        kind, reply = registry.named(label["kind"]), raw_reply(trace)
        if kind.extraction(label) == "final":  # the program may be in a tool call
            reply = reply_text([message.model_dump() for message in trace.assistant_messages[-1:]], "final")
        result: Result = await self.config.client().score(label | kind.reply_fields(reply, None))
        return result

    @vf.reward(weight=1.0)
    async def cad(self, trace: vf.Trace) -> float | None:
        attempts: Attempts = trace.state
        results = attempts.results or [await self.judge(trace)]
        record_verdict(trace, results[-1])
        metrics: dict[str, Any] = dict(results[-1].metrics)
        if attempts.turns.max_turns > 1:
            rewards = [result.reward for result in results]
            metrics |= {"turns": len(results), "first_reward": rewards[0], "last_reward": rewards[-1]}
            outcomes = [result.outcome for result in results]
            trace.info["gaugeblock"] |= {"turn_outcomes": outcomes, "turn_rewards": rewards}
        if self.config.log_metrics:
            trace.record_metrics(metrics)
        return attempts.turns.paid(results, self.label())
