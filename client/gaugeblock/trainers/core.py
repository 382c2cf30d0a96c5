"""What every trainer's hook does: pair replies with labels, ask the service, and never invent a reward."""

import logging
import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict, get_args

from gaugeblock.kinds import registry
from gaugeblock.modes import RewardMode
from gaugeblock.replies import Reply
from gaugeblock.results import Result
from gaugeblock.tasks.specs import CadScorer
from gaugeblock.trainers.connections import Clients, clients
from gaugeblock.trainers.decoding import clean_reply
from gaugeblock.trainers.labels import check_files, read_label, states_kind
from gaugeblock.trainers.options import ByKind, check_options, given_options, options_for

log = logging.getLogger(__name__)

OnUnavailable = Literal["raise", "skip"]
OnBadReference = Literal["raise", "skip"]


class Sample(NamedTuple):
    reply: Reply
    label: object
    """A plate spec, a reference, or a submission without its reply. An object may be JSON text."""
    receiver: Reply = None
    """In a round trip, where `reply` is the sender's."""


class HookOptions(TypedDict, total=False):
    """What every hook takes, besides the service's URL."""

    token: str
    deadline: float
    on_bad_reference: OnBadReference
    kind: str
    scorer: CadScorer
    reward: RewardMode
    align: ByKind[str]
    threshold: ByKind[float]
    tolerance: ByKind[float]
    variable: ByKind[str]
    language: ByKind[str]
    extraction: ByKind[str]


def _variable(name: str) -> Any:
    return os.environ.get(name, "").strip().lower()


@dataclass(frozen=True)
class Rewarder:
    """Holds settings alone, so it pickles before and after use. Its options overrule the labels."""

    url: str | None = None
    scorer: CadScorer | None = None
    reward: RewardMode | None = None
    token: str | None = field(default=None, repr=False)
    deadline: float | None = None
    on_unavailable: OnUnavailable = "raise"
    on_bad_reference: OnBadReference = field(
        default_factory=lambda: _variable("GAUGEBLOCK_ON_BAD_REFERENCE") or "raise"
    )
    kind: str | None = field(default_factory=lambda: _variable("GAUGEBLOCK_KIND") or None)
    """The kind of every label that can be read as one, whatever it would be otherwise."""
    _: KW_ONLY
    align: ByKind[str] | None = None
    threshold: ByKind[float] | None = None
    tolerance: ByKind[float] | None = None
    variable: ByKind[str] | None = None
    language: ByKind[str] | None = None
    extraction: ByKind[str] | None = None

    def __post_init__(self) -> None:
        check_choice("on_unavailable", self.on_unavailable, OnUnavailable)
        check_choice("on_bad_reference", self.on_bad_reference, OnBadReference)
        if self.scorer is not None:
            check_choice("scorer", self.scorer, CadScorer)
        if self.reward is not None:
            check_choice("reward", self.reward, RewardMode)
        if self.kind is not None and self.kind not in registry.KINDS:
            raise ValueError(f"kind should be {' or '.join(map(repr, registry.KINDS))}, not {self.kind!r}")
        check_options(given_options(self), registry.find(self.kind))
        self._clients()  # a bad URL or deadline fails now, not after the first generation

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"kind": None} | state)  # which a pickle from release 0.2 lacks

    def score(self, samples: Iterable[Sample]) -> list[Result]:
        submissions = list(map(self._submission, samples))
        return self._checked(submissions, self._clients().blocking.score_many(submissions))

    async def score_async(self, samples: Iterable[Sample]) -> list[Result]:
        submissions = list(map(self._submission, samples))
        return self._checked(submissions, await self._clients().awaitable.score_many(submissions))

    def _clients(self) -> Clients:
        return clients(self.url, self.token, self.deadline)

    def _submission(self, sample: Sample) -> dict[str, Any]:
        kind, fields = read_label(sample.label, registry.find(self.kind))
        chosen = {"scorer": self.scorer, "reward": self.reward}
        options = {name: value for name, value in chosen.items() if value and name in kind.options}
        guessed = kind.name != self.kind and not states_kind(sample.label)
        options |= options_for(kind, given_options(self), guessed=guessed)
        receiver = None if sample.receiver is None else clean_reply(sample.receiver)
        reply = clean_reply(sample.reply, final=kind.extraction(fields | options) == "final")
        return fields | options | kind.reply_fields(reply, receiver)

    def _checked(self, submissions: list[dict[str, Any]], results: list[Result]) -> list[Result]:
        masked = []
        for submission, result in zip(submissions, results, strict=True):
            if result.bad_reference:
                check_files(submission)
            if self._skips(result):
                masked.append(result)
            else:
                result.raise_for_status()
        if masked:
            log.warning("Masked %d of %d rewards. %s", len(masked), len(results), masked[0].detail)
        return results

    def _skips(self, result: Result) -> bool:
        if result.status == "unavailable":
            return self.on_unavailable == "skip"
        return result.bad_reference and self.on_bad_reference == "skip"


def levelled(results: list[Result]) -> list[Result]:
    """For trainers that cannot mask. All answers to a bad reference get 0, so none has an advantage."""

    def level(result: Result) -> Result:
        metrics = dict(registry.named(result.kind).feedback.unbuilt_metrics)
        return result.model_copy(update={"reward": 0.0, "metrics": metrics})

    return [level(result) if result.bad_reference else result for result in results]


def check_choice(name: str, value: object, literal: object) -> None:
    if value not in get_args(literal):
        raise ValueError(f"{name} should be {' or '.join(map(repr, get_args(literal)))}, not {value!r}")
