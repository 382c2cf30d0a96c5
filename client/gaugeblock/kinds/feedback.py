"""How a kind's results are explained and summed up."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Protocol


class Scored(Protocol):
    """What a report keeps of every scored answer."""

    @property
    def outcome(self) -> str: ...
    @property
    def reward(self) -> float: ...
    @property
    def metrics(self) -> Mapping[str, float]: ...


class StoredAnswer(Protocol):
    """One row of a results file."""

    @property
    def columns(self) -> Mapping[str, Any]: ...
    @property
    def measured(self) -> Mapping[str, Any] | None: ...
    @property
    def metrics(self) -> Mapping[str, float]: ...
    @property
    def verdicts(self) -> list[tuple[str, bool]]:
        """Each check's name, and whether it passed."""

    @property
    def failed_checks(self) -> list[str]: ...
    @property
    def program(self) -> str: ...
    @property
    def tier(self) -> str: ...

    def text(self, column: str) -> str:
        """A column's value as a line that is safe to show."""


class Figure(NamedTuple):
    heading: str
    of: Callable[[Scored], float | None]
    """None leaves an answer out of the average."""
    average: Callable[[list[float]], float] = fmean
    layout: str = ".1%"

    def show(self, value: float | None) -> str:
        return "-" if value is None else format(value, self.layout)


class Benchmark(NamedTuple):
    """A fixed set of tasks, on which models are ranked."""

    tiers: tuple[str, ...]
    """Those that count towards the rank."""
    splits: Callable[[], dict[str, set[str]]]
    """The ids of each split's tasks. The usual split comes first."""
    reward_metric: str
    """The continuous reward, whichever one was asked for."""


class Feedback:
    title: ClassVar[str | None] = None
    note: ClassVar[str] = ""
    """How to read the figures."""
    figures: ClassVar[Mapping[str, Figure]] = {}
    benchmark: ClassVar[Benchmark | None] = None
    shown_metrics: ClassVar[tuple[str, ...]] = ()
    """Printed below one answer's checks."""
    unbuilt_metrics: ClassVar[Mapping[str, float]] = {}
    """Those of an answer that built nothing. Trainer hooks pass on these names, and no others."""
    same_rules: ClassVar[Mapping[str, str]] = {}
    """Columns, with their defaults, that must agree for results to be compared."""
    stated_rules: ClassVar[tuple[str, ...]] = ()
    """Columns that a report states, and that may differ from task to task."""

    def task(self, answer: StoredAnswer) -> str:
        """Equal for answers to the same task. Empty if that is not known."""
        return ""

    def subject(self, answer: StoredAnswer) -> str:
        """As `task`, for telling the samples of one task. It does not decide which runs are shards."""
        return self.task(answer)

    def passes(self, outcome: str) -> bool:
        return outcome == "pass"

    def features(self, answer: StoredAnswer) -> list[tuple[str, bool]]:
        """What each check is of, in words that hold from task to task, and whether it passed."""
        return answer.verdicts

    def mistake(self, answer: StoredAnswer) -> str:
        """A few words on what is wrong with a part that was built and did not pass."""
        return next(iter(answer.failed_checks), "other")

    def bare_name(self, check: str) -> str:
        """A check's name without any size or place that it gives away."""
        return check


def metric(name: str) -> Callable[[Scored], float | None]:
    return lambda answer: answer.metrics.get(name)


def passed(answer: Scored) -> bool:
    return answer.outcome == "pass"
