"""What the front door and the slots ask of a kind."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from gaugeblock.fields import BaseSubmission
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock_workers.jobs import Job, ProgramJob, TextJob
from gaugeblock_workers.sandbox.jail import Jail, Limits

Fetch: TypeAlias = Callable[[str], Reference]
"""Finds a reference by its digest."""

SubmissionT = TypeVar("SubmissionT", bound=BaseSubmission)
JobT = TypeVar("JobT", bound=Job)
ProgramJobT = TypeVar("ProgramJobT", bound=ProgramJob)
TextJobT = TypeVar("TextJobT", bound=TextJob)


class KnownAnswer(NamedTuple):
    """A submission whose verdict is beyond doubt. If it gets another, the service is at fault."""

    submission: dict[str, Any]
    reward: float | None
    """None where only the checks are known by construction."""
    failed_checks: Sequence[str] = ()


class Judge(ABC, Generic[SubmissionT, JobT]):
    """Each slot has one of each kind, so it may keep what a group of answers shares."""

    job: ClassVar[type[Job]]
    scorers: ClassVar[Sequence[str]]
    known_answers: ClassVar[Sequence[KnownAnswer]]
    """Between them, they should use every library and inspector that the kind does."""

    def __init__(self, events: Counter[str]) -> None:
        self.events = events

    @classmethod
    @abstractmethod
    def job_for(cls, submission: SubmissionT, limits: Limits) -> JobT | Result:
        """Runs in the front door. Gives the verdict itself where the reply leaves nothing to run."""


class ProgramJudge(Judge[SubmissionT, ProgramJobT]):
    @abstractmethod
    def score(self, job: ProgramJobT, fetch: Fetch, jail: Jail) -> Result: ...


class TextJudge(Judge[SubmissionT, TextJobT]):
    @abstractmethod
    def score(self, job: TextJobT) -> Result: ...
