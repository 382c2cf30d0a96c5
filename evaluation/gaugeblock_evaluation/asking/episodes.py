"""One sample of one task: ask, score, and perhaps ask again."""

import functools
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gaugeblock import InvalidSubmission, Reference, Result
from gaugeblock.errors import InvalidFields
from gaugeblock.fields import read_reference
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields
from gaugeblock.scorer import BlockingScorer
from gaugeblock.tasks.chat import Chat
from gaugeblock.tasks.task_files import FileTask
from gaugeblock.trainers import ask_receiver
from gaugeblock.turns import Turns
from gaugeblock_evaluation.asking.journal import Journal
from gaugeblock_evaluation.asking.model import CallFailed, Model, Said, Stopped


@dataclass(frozen=True)
class Episode:
    task: FileTask
    label: Fields
    sample: int

    @functools.cached_property
    def key(self) -> str:
        """Without the label, so that mending a reference costs no first answer again."""
        return _digest([self.task.id, self.task.prompt, self.sample])


@dataclass
class Played:
    episode: Episode
    submission: Fields = field(default_factory=dict)
    """With its references read, and without its replies."""
    replies: Fields = field(default_factory=dict)
    """The last answer."""
    calls: list[Said] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    earlier: list[dict[str, str]] = field(default_factory=list)
    """The answers before the last, each followed by its feedback."""
    unscored: Result | None = None
    failure: CallFailed | None = None
    new_calls: int = 0


@dataclass(frozen=True)
class Player:
    model: Model
    service: BlockingScorer
    journal: Journal
    turns: Turns
    drawings: bool

    def play(self, episode: Episode) -> Played:
        """Raises Stopped, or a GaugeblockError that should stop the run."""
        played = Played(episode, dict(episode.label))
        try:
            self._converse(played)
        except InvalidSubmission as error:
            played.unscored = Result.refused(episode.label | {"id": episode.task.id}, error)
        except CallFailed as failure:
            played.failure = failure
            # A conversation that outgrew the context keeps its last answer, or long failures would drop out.
            if not (played.results and failure.refused):
                labels, why = episode.label | {"id": episode.task.id}, f"the model call failed: {failure}"
                played.unscored = Result.unscored(labels, "unavailable", why)
        return played

    def _converse(self, played: Played) -> None:
        episode = played.episode
        kind = registry.named(episode.label["kind"])
        played.submission = kind.map_references(episode.label, read_reference)
        rules = _digest(played.submission)
        if not self.journal.has(episode.key, "reply"):
            # An empty reply finds a bad reference, or an outage, before a call is paid for.
            self._score(played.submission | kind.reply_fields("", ""))
        if self.drawings and kind.drawable:
            played.submission["drawing"] = True

        earlier: list[dict[str, str]] = []
        while True:
            turn = len(played.results)
            # A later reply depends on the feedback, and so on what the earlier ones were scored against.
            step = f"reply {turn} {rules}" if turn else "reply"
            reply = self._ask(played, step, episode.task.prompt + earlier)
            relayed = kind.receiver_prompt(_sendable(reply))
            receiver = self._relay(played, f"{step} receiver", relayed) if relayed else None
            played.replies, played.earlier = kind.reply_fields(reply, receiver), earlier
            # Stored too, since an error's text can differ from one scoring to the next.
            verdict = self.journal.once(
                episode.key,
                f"result {turn} {_digest(played.submission)}",
                lambda: self._score(played.submission | played.replies).model_dump(),
            )
            played.results.append(Result.model_validate(verdict))
            if (feedback := self.turns.follow_up(played.results)) is None:
                return
            earlier = [
                *earlier,
                {"role": "assistant", "content": _sendable(reply)},
                {"role": "user", "content": feedback},
            ]

    def _ask(self, played: Played, step: str, messages: list[Any]) -> str:
        return self._once(played, step, lambda: self.model.ask(messages, played.episode.sample))

    def _relay(self, played: Played, step: str, messages: Chat) -> str:
        """A code that breaks the receiver gets an empty reply, or such failures would drop out."""
        ask = functools.partial(self.model.ask, sample=played.episode.sample)
        return self._once(played, step, lambda: ask_receiver(ask, messages) or Said("", "error"))

    def _once(self, played: Played, step: str, ask: Callable[[], Said]) -> str:
        def call() -> Said:
            said = ask()
            played.new_calls += 1
            return said

        played.calls.append(Said(*self.journal.once(played.episode.key, step, call)))
        return played.calls[-1].text

    def _score(self, submission: Fields) -> Result:
        if self.model.stopping.is_set():
            raise Stopped
        [result] = self.service.score_many([submission])
        if result.errors:
            raise InvalidFields(*result.errors)
        return result.raise_for_status()


def _sendable(reply: str) -> str:
    """A reply can hold half a surrogate pair, which the client cannot encode."""
    return reply.encode("utf-8", "replace").decode()


def _digest(content: object) -> str:
    def plain(reference: Reference) -> str:
        return reference.digest

    return hashlib.sha256(json.dumps(content, sort_keys=True, default=plain).encode()).hexdigest()[:32]
