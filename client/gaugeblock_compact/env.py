"""Two isolated roles, and one reward for both."""

import asyncio

import verifiers.v1 as vf

from gaugeblock import Result
from gaugeblock.replies import between_tags
from gaugeblock.tasks.roles import RECEIVER_PROMPT
from gaugeblock.text import utf8
from gaugeblock.trainers.verifiers import LOCAL_AGENT, raw_reply, record_verdict
from gaugeblock.turns import REFUSALS


class CompactEnvConfig(vf.EnvConfig):
    sender: vf.AgentConfig = LOCAL_AGENT
    receiver: vf.AgentConfig = LOCAL_AGENT
    train_sender: bool = True
    """Train on the sender's traces."""
    train_receiver: bool = True
    """Train on the receiver's traces."""


class CompactEnv(vf.Env[CompactEnvConfig]):
    async def setup(self, agents: vf.Agents) -> None:
        agents.sender.trainable = self.config.train_sender
        agents.receiver.trainable = self.config.train_receiver

    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        sender = await agents.sender.run(task)
        if _replied(sender):
            # A new task: even the message's number would tell a receiver which text it has memorised.
            data = vf.TaskData(system_prompt=RECEIVER_PROMPT, prompt=[vf.UserMessage(content=_code(sender))])
            await agents.receiver.run(vf.Task(data))

    async def finalize(self, task: vf.Task, episode: vf.Episode) -> None:
        roles = {trace.agent.name: trace for trace in episode.traces}
        sender, receiver = roles["sender"], roles.get("receiver")
        original = task.data.prompt_text
        try:
            result = await self._score(original, sender, receiver)
        except (Exception, asyncio.CancelledError) as error:
            # verifiers fails only the episode, and a trace left `ok` reads as a reward of 0.
            for trace in episode.traces:
                if trace.ok:
                    trace.record_error(vf.TaskError(f"no reward: {type(error).__name__}: {error}"))
            raise
        for trace in episode.traces:
            trace.record_reward("roundtrip", result.reward)
            trace.record_metrics(result.metrics)
            trace.info["original"] = original
            record_verdict(trace, result)
        if receiver is not None and not _replied(receiver):
            # Trainers drop a failed episode, which would spare the sender its 0. The error stays on record.
            receiver.ok, receiver.agent.trainable = True, False

    async def _score(self, original: str, sender: vf.Trace, receiver: vf.Trace | None) -> Result:
        last = sender if receiver is None else receiver
        # A code that is no shorter earns 0 whatever became of the receiver.
        hopeless = receiver is not None and len(utf8(_code(sender))) >= len(utf8(original))
        if not (last.ok or hopeless or last.last_error.status_code in REFUSALS):
            raise vf.EnvError(f"the {last.agent.name}'s model failed: {last.last_error.message}")
        result: Result = await self.config.taskset.task.client().score_roundtrip(
            original,
            sender=raw_reply(sender) if sender.ok else None,
            receiver=None if receiver is None else raw_reply(receiver),
            errored=not _replied(last),
        )
        return result


def _replied(trace: vf.Trace) -> bool:
    return bool(trace.ok and trace.assistant_messages)


def _code(sender: vf.Trace) -> str:
    """By the service's own parser, so the receiver sees exactly the bytes that are charged for."""
    return between_tags(raw_reply(sender), "code")
