"""One agent, which may be shown what is wrong and try again."""

from typing import Self

import verifiers.v1 as vf
from pydantic import Field, model_validator

from gaugeblock import GaugeblockError
from gaugeblock.trainers.verifiers import LOCAL_AGENT
from gaugeblock.turns import LEAST_PENALTY, PENALTY, Disclosure, Turns


class CadEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = LOCAL_AGENT
    max_turns: int = Field(1, ge=1)
    """How many answers the model may give. A right one ends the episode."""
    turn_penalty: float = Field(PENALTY, ge=LEAST_PENALTY, le=1)
    """Taken from the last answer's reward, for each answer before it."""
    feedback: Disclosure = "names"
    """Only why nothing was built; also the names of failed checks; or also their measurements."""

    @model_validator(mode="after")
    def _let_the_agent_take_its_turns(self) -> Self:
        if self.agent.max_turns is not None and self.agent.max_turns < self.max_turns:
            self.agent = self.agent.model_copy(update={"max_turns": self.max_turns})
        return self


class CadEnv(vf.Env[CadEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        # Only a plain run is covered by the agent's own retries, and suits every harness.
        trace = await (agents.agent.run(task) if self.config.max_turns == 1 else self._converse(task, agents))
        # verifiers 0.4 calls this a success, and a trainer would read the missing reward as 0.
        if trace.ok and trace.stop_condition == "scoring_timeout":
            trace.record_error(vf.TaskError("timeout.scoring expired before the service gave a reward"))

    async def _converse(self, task: vf.Task, agents: vf.Agents) -> vf.Trace:
        turns = Turns(self.config.max_turns, self.config.turn_penalty, self.config.feedback)
        async with agents.agent.interaction(task) as interaction:
            trace, message = interaction.trace, None
            trace.state.turns = turns
            while not (await interaction.turn(message)).terminated:
                try:
                    trace.state.results.append(await task.judge(trace))
                except GaugeblockError as error:
                    raise vf.TaskError(f"no reward: {type(error).__name__}: {error}") from error
                if (message := turns.follow_up(trace.state.results)) is None:
                    break
        return trace
