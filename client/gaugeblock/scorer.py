"""The methods that every scorer shares, whether it is remote or local, blocking or async."""

import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack

from gaugeblock.kinds import registry
from gaugeblock.kinds.part.submission import PartAlignment
from gaugeblock.kinds.shape.submission import Alignment
from gaugeblock.languages import Language
from gaugeblock.modes import RewardMode
from gaugeblock.references import Reference, ReferenceLike
from gaugeblock.replies import Extraction, Reply
from gaugeblock.requirements import RequirementsLike
from gaugeblock.results import Result
from gaugeblock.submissions import SubmissionLike
from gaugeblock.tasks.specs import CadScorer, PlateSpec

ResultT = TypeVar("ResultT")
_REFERENCES_AT_ONCE = 256


class LabelOptions(TypedDict, total=False):
    id: str | None
    metadata: dict[str, Any] | None


class CadOptions(LabelOptions, total=False):
    scorer: CadScorer
    reward: RewardMode
    extraction: Extraction
    drawing: bool


class RoundtripOptions(LabelOptions, total=False):
    sender: Reply
    receiver: Reply
    code: str | None
    text: str | None
    errored: bool
    scorer: Literal["1"]


class ShapeOptions(LabelOptions, total=False):
    align: Alignment
    threshold: float
    variable: str | None
    extraction: Extraction
    language: Language | None
    reward: RewardMode
    scorer: Literal["1"]
    drawing: bool


class PartOptions(LabelOptions, total=False):
    tolerance: float | None
    align: PartAlignment
    variable: str | None
    extraction: Extraction
    language: Language | None
    reward: RewardMode
    scorer: Literal["1"]
    drawing: bool


class DesignOptions(LabelOptions, total=False):
    variable: str | None
    extraction: Extraction
    language: Language | None
    reward: RewardMode
    scorer: Literal["1"]
    drawing: bool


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

    def score_shape(
        self, completion: Reply, reference: ReferenceLike, **options: Unpack[ShapeOptions]
    ) -> ResultT:
        """`reference` is a .step, .stp, .stl or .py file, or an object with `step`, `code` or `stl`."""
        return self.score({"kind": "shape", "completion": completion, "reference": reference, **options})

    def score_part(
        self, completion: Reply, reference: ReferenceLike, **options: Unpack[PartOptions]
    ) -> ResultT:
        """`reference` is a .step, .stp or .py file, or an object with `step` or `code`."""
        return self.score({"kind": "part", "completion": completion, "reference": reference, **options})

    def score_design(
        self, completion: Reply, requirements: RequirementsLike, **options: Unpack[DesignOptions]
    ) -> ResultT:
        """`requirements` is a list of objects or typed models, or a .json, .yaml or .toml file."""
        return self.score(
            {"kind": "design", "completion": completion, "requirements": requirements, **options}
        )


class BlockingScorer(Scorer[Result]):
    @abstractmethod
    def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""

    def ready(self, wait: float = 0.0) -> bool:
        """Whether it can score now, or comes to within `wait` seconds."""
        return True

    def why_not_ready(self, wait: float = 0.0) -> str | None:
        """Like `ready`, but the reason, or None if it is ready."""
        return None if self.ready(wait) else "the service has no live worker"

    def check_references(
        self,
        references: Iterable[ReferenceLike],
        *,
        variable: str | None = None,
        kind: str = "shape",
        **options: Any,
    ) -> list[str | None]:
        """For each reference, why no answer could be scored against it, or None. Raises Unavailable."""
        return [
            why
            for trial in trials(references, variable, kind, **options)
            for why in problems(self.score_many(trial))
        ]


def trials(
    references: Iterable[ReferenceLike], variable: str | None, kind: str = "shape", **options: Any
) -> Iterator[list[SubmissionLike]]:
    """Empty replies, which are scored only if their references are sound. In lots, to bound memory."""
    alone = isinstance(references, str | os.PathLike | Mapping | Reference)
    unread = iter([references] if alone else references)
    field = registry.named(kind).attachment or "reference"
    while some := list(itertools.islice(unread, _REFERENCES_AT_ONCE)):
        yield [
            {"kind": kind, "completion": None, field: one, "variable": variable, **options} for one in some
        ]


def problems(results: list[Result]) -> list[str | None]:
    for result in results:
        if not result.bad_reference:
            result.raise_for_status()
    return [result.detail if result.bad_reference else None for result in results]
