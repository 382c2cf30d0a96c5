"""The methods that every scorer shares, whether it is remote or local, blocking or async."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack

from gaugeblock.replies import Extraction, Reply
from gaugeblock.submissions import CadScorer, RewardMode, SubmissionLike
from gaugeblock.tasks.specs import PlateSpec

ResultT = TypeVar("ResultT")


class LabelOptions(TypedDict, total=False):
    id: str | None
    metadata: dict[str, Any] | None


class CadOptions(LabelOptions, total=False):
    scorer: CadScorer
    reward: RewardMode
    extraction: Extraction


class RoundtripOptions(LabelOptions, total=False):
    sender: Reply
    receiver: Reply
    code: str | None
    text: str | None
    errored: bool
    scorer: Literal["1"]


class Scorer(ABC, Generic[ResultT]):
    @abstractmethod
    def score(self, submission: SubmissionLike) -> ResultT:
        """Score one submission, given as a dict or a typed model. Raises unless it is scored."""

    def score_cad(
        self, completion: Reply, spec: PlateSpec | Mapping[str, Any] | str, **options: Unpack[CadOptions]
    ) -> ResultT:
        return self.score({"kind": "cad", "completion": completion, "spec": spec, **options})

    def score_roundtrip(self, original: str, **options: Unpack[RoundtripOptions]) -> ResultT:
        return self.score({"kind": "roundtrip", "original": original, **options})
