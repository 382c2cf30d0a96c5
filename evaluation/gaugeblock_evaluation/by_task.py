"""Results task by task. Estimates start here, so that each task weighs the same however often asked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from gaugeblock_evaluation.entries import Entry, grouped, scored_of
from gaugeblock_evaluation.identity import name_of
from gaugeblock_evaluation.intervals import Estimate, mean_of

Measure = Callable[[Entry], float]


def passed(entry: Entry) -> float:
    return float(entry.passed)


def reward(entry: Entry) -> float:
    return entry.reward


@dataclass
class Attempts:
    """One model's scored answers to one task."""

    entries: list[Entry]

    @property
    def passes(self) -> int:
        return sum(entry.passed for entry in self.entries)

    def mean(self, measure: Measure) -> float:
        return fmean(map(measure, self.entries))

    @property
    def share(self) -> float:
        return self.mean(passed)

    @property
    def reward(self) -> float:
        return self.mean(reward)

    @property
    def shown(self) -> Entry:
        """The first that failed, since that is what a reader looks for."""
        return min(self.entries, key=passed)


@dataclass
class Task:
    key: bytes
    name: str
    tier: str
    level: str
    subject: bytes
    attempts: dict[tuple[str, bool], Attempts]
    """By model, and whether it is a baseline."""
    label: str = ""
    """Its name, and what tells it from others of that name."""

    @cached_property
    def of_models(self) -> dict[str, Attempts]:
        return {model: each for (model, baseline), each in self.attempts.items() if not baseline}

    @property
    def share(self) -> float:
        return fmean(each.share for each in self.of_models.values())

    @property
    def reward(self) -> float:
        return fmean(each.reward for each in self.of_models.values())


def tasks_of(entries: Iterable[Entry]) -> list[Task]:
    """Those with a scored answer. The hardest for the models come first, and the baselines' own last."""
    tasks = [
        Task(
            key,
            name_of(some),
            max(entry.tier for entry in some),
            max(entry.level for entry in some),
            some[0].subject,
            {who: Attempts(own) for who, own in grouped(some, lambda entry: entry.who).items()},
        )
        for key, some in grouped(scored_of(entries), lambda entry: entry.task).items()
    ]
    for namesakes in grouped(tasks, lambda task: task.name).values():
        _tell_apart(namesakes)
    return sorted(
        tasks, key=lambda task: ((task.share, task.reward) if task.of_models else (2, 0), task.label)
    )


def _tell_apart(namesakes: Sequence[Task]) -> None:
    tiers, levels = {task.tier for task in namesakes}, {task.level for task in namesakes}

    def words(task: Task) -> str:
        level = task.level and f"level {task.level}"
        return " ".join(filter(None, (task.name, task.tier * (len(tiers) > 1), level * (len(levels) > 1))))

    for label, alike in grouped(namesakes, words).items():
        for place, task in enumerate(alike, 1):
            task.label = f"{label} ({place})" if len(alike) > 1 else label


def over_tasks(scored: Iterable[Entry], measure: Measure) -> Estimate | None:
    """The mean of each task's mean."""
    return over_samples(scored, lambda samples: fmean(map(measure, samples)))


def over_samples(scored: Iterable[Entry], of_task: Callable[[Sequence[Entry]], float]) -> Estimate | None:
    tasks = grouped(scored, lambda entry: entry.task).values()
    subjects = grouped(tasks, lambda samples: samples[0].subject).values()
    return mean_of([of_task(samples) for samples in some] for some in subjects)
