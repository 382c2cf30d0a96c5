"""Two isolated roles, and one reward for both."""

import asyncio

import verifiers.v1 as vf

from gaugeblock import Result
from gaugeblock.replies import between_tags
from gaugeblock.tasks.chat import Chat, chat
from gaugeblock.tasks.roles import RECEIVER_PROMPT
from gaugeblock.trainers import ask_receiver_async
from gaugeblock.trainers.verifiers import LOCAL_AGENT, raw_reply, record_verdict
from gaugeblock.turns import REFUSALS

_OUTAGE = "receiver_outage"


class _ReceiverFailed(Exception):
    def __init__(self, trace: vf.Trace) -> None:
        super().__init__(trace.last_error.message)
        self.status = trace.last_error.status_code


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
        if not _replied(sender):
            return

        async def ask(messages: Chat) -> vf.Trace:
            # A new task: even the message's number would tell a receiver which text it has memorised.
            system, code = (message["content"] for message in messages)
            data = vf.TaskData(system_prompt=system, prompt=[vf.UserMessage(content=code)])
            if not (trace := await agents.receiver.run(vf.Task(data))).ok:
                raise _ReceiverFailed(trace)
            return trace

        try:
            await ask_receiver_async(ask, chat(RECEIVER_PROMPT, _code(sender)), task.data.prompt_text)
        except _ReceiverFailed as failure:
            sender.info[_OUTAGE] = str(failure)

    async def finalize(self, task: vf.Task, episode: vf.Episode) -> None:
        sender, *asked = episode.traces
        # Earlier attempts and harmless questions only showed whose fault a failure was.
        episode.traces[1:] = [trace for trace in asked if _code_given(trace) == _code(sender)][-1:]
        receiver = episode.traces[-1] if asked else None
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
        if not (sender.ok or sender.last_error.status_code in REFUSALS):
            raise vf.EnvError(f"the sender's model failed: {sender.last_error.message}")
        if _OUTAGE in sender.info:
            raise vf.EnvError(f"the receiver's model failed: {sender.info[_OUTAGE]}")
        result: Result = await self.config.taskset.task.client().score_roundtrip(
            original,
            sender=raw_reply(sender) if sender.ok else None,
            receiver=None if receiver is None else raw_reply(receiver),
            errored=not _replied(sender if receiver is None else receiver),
        )
        return result


def _replied(trace: vf.Trace) -> bool:
    return bool(trace.ok and trace.assistant_messages)


def _code_given(receiver: vf.Trace) -> str:
    return str(receiver.task.data.prompt[0].content)


def _code(sender: vf.Trace) -> str:
    """By the service's own parser, so the receiver sees exactly the bytes that are charged for."""
    return between_tags(raw_reply(sender), "code")
