"""What every trainer's hook does: pair replies with labels, ask the service, and never invent a reward."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from gaugeblock.errors import InvalidSubmission
from gaugeblock.references import FORMS, Reference, form_of
from gaugeblock.replies import Reply
from gaugeblock.results import UNBUILT_SHAPE_METRICS, Result
from gaugeblock.submissions import CadScorer, RewardMode
from gaugeblock.trainers.connections import Clients, clients
from gaugeblock.trainers.decoding import clean_reply

log = logging.getLogger(__name__)

OnUnavailable = Literal["raise", "skip"]
OnBadReference = Literal["raise", "skip"]


class Sample(NamedTuple):
    reply: Reply
    label: object
    """A plate spec, a reference, or a submission without its reply. An object may be JSON text."""
    receiver: Reply = None
    """In a round trip, where `reply` is the sender's."""


def _on_bad_reference() -> Any:
    return os.environ.get("GAUGEBLOCK_ON_BAD_REFERENCE", "").strip().lower() or "raise"


@dataclass(frozen=True)
class Rewarder:
    """Holds settings alone, so it pickles before and after use. `scorer` and `reward` overrule the labels."""

    url: str | None = None
    scorer: CadScorer | None = None
    reward: RewardMode | None = None
    token: str | None = field(default=None, repr=False)
    deadline: float | None = None
    on_unavailable: OnUnavailable = "raise"
    on_bad_reference: OnBadReference = field(default_factory=_on_bad_reference)

    def __post_init__(self) -> None:
        check_choice("on_unavailable", self.on_unavailable, OnUnavailable)
        check_choice("on_bad_reference", self.on_bad_reference, OnBadReference)
        if self.scorer is not None:
            check_choice("scorer", self.scorer, CadScorer)
        if self.reward is not None:
            check_choice("reward", self.reward, RewardMode)
        self._clients()  # a bad URL or deadline fails now, not after the first generation

    def score(self, samples: Iterable[Sample]) -> list[Result]:
        return self._checked(self._clients().blocking.score_many(map(self._submission, samples)))

    async def score_async(self, samples: Iterable[Sample]) -> list[Result]:
        return self._checked(await self._clients().awaitable.score_many(map(self._submission, samples)))

    def _clients(self) -> Clients:
        return clients(self.url, self.token, self.deadline)

    def _submission(self, sample: Sample) -> dict[str, Any]:
        fields = _label_fields(sample.label)
        reply = clean_reply(sample.reply)
        if fields.get("kind") != "roundtrip":
            scorer = None if fields["kind"] == "shape" else self.scorer
            pinned = _present({"scorer": scorer, "reward": self.reward})
            return {**fields, **pinned, "completion": reply}
        if sample.receiver is None:
            raise InvalidSubmission(
                "a round trip needs the receiver's reply: have the rollout pass it as `receiver`, "
                'or "" if the receiver failed'
            )
        return {**fields, "sender": reply, "receiver": clean_reply(sample.receiver)}

    def _checked(self, results: list[Result]) -> list[Result]:
        masked = []
        for result in results:
            if result.bad_reference and self.on_bad_reference == "skip":
                masked.append(result)
            elif result.status != "unavailable" or self.on_unavailable == "raise":
                result.raise_for_status()
        if masked:
            log.warning("Masked %d of %d rewards. %s", len(masked), len(results), masked[0].detail)
        return results


def levelled(results: list[Result]) -> list[Result]:
    """For trainers that cannot mask. All answers to a bad reference get 0, so none has an advantage."""
    level = {"reward": 0.0, "metrics": UNBUILT_SHAPE_METRICS}
    return [result.model_copy(update=level) if result.bad_reference else result for result in results]


def check_choice(name: str, value: object, literal: object) -> None:
    if value not in get_args(literal):
        raise ValueError(f"{name} should be {' or '.join(map(repr, get_args(literal)))}, not {value!r}")


def _label_fields(label: object) -> dict[str, Any]:
    if isinstance(label, str) and label.lstrip().startswith("{"):
        try:
            label = json.loads(label)
        except ValueError as error:
            raise InvalidSubmission(f"the label is not valid JSON: {error}") from None
    if label is None or label == "":
        raise InvalidSubmission("the sample has no label: set the trainer's label key to the spec's column")
    if isinstance(label, str) and "ISO-10303-21" in label[:40]:
        label = {"step": label}
    if isinstance(label, Reference | os.PathLike) or (isinstance(label, str) and form_of(label.strip())):
        return {"kind": "shape", "reference": label}
    if not isinstance(label, Mapping):
        return {"kind": "cad", "spec": label}
    fields = _present(label)
    # A shape's reference may be an empty cell, which is a bad reference like any other.
    if (
        "reference" in label
        and not fields.keys() & {"spec", "length"}
        and fields.get("kind", "shape") == "shape"
    ):
        return {"kind": "shape", "reference": None, **fields}
    if fields.keys() & {"kind", "spec"}:
        return {"kind": "cad", **fields}
    if label.keys() & FORMS and fields.keys() <= {*FORMS}:
        return {"kind": "shape", "reference": fields}
    return {"kind": "cad", "spec": fields}


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Data sets fill in None for the keys that only other rows have."""
    return {
        name: _present(value) if isinstance(value, Mapping) else value
        for name, value in fields.items()
        if value is not None
    }
