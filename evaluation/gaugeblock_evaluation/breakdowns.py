"""One model's results by number of samples, by level, by turn and by feature."""

import dataclasses
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from gaugeblock_evaluation.by_task import over_samples
from gaugeblock_evaluation.entries import Entry, grouped
from gaugeblock_evaluation.intervals import Estimate, mean_of
from gaugeblock_evaluation.runs import Key, Run

NO_LEVEL = "no level"
_USUAL_K = (1, 2, 4, 5, 8, 10, 16, 32, 64, 100)


@dataclass
class Sampling:
    tasks: int
    fewest_samples: int
    most_samples: int
    estimates: dict[int, float]
    """By k."""


@dataclass
class Level:
    scored: int
    passed: float
    mean_reward: float
    low: float | None = None
    high: float | None = None
    """The interval of `passed`."""


@dataclass
class FeatureCount:
    feature: str
    failed: int
    asked: int
    share: float


@dataclass
class Breakdown:
    """A part that has nothing to show is empty."""

    pass_at_k: Sampling | None
    levels: dict[str, Level]
    passed_by_turn: list[float]
    features: list[FeatureCount]
    pass_at_k_intervals: dict[int, Estimate | None] = dataclasses.field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in dataclasses.asdict(self).items() if value}


@dataclass
class Breakdowns:
    """Those of one kind."""

    models: dict[tuple[str, bool], Breakdown]
    """By name, and whether it is a baseline."""
    features: list[FeatureCount]
    """Over all models but the baselines."""


def break_down(runs: dict[Key, Run]) -> Breakdowns:
    scored: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
    for key, run in runs.items():
        scored[key.model, key.baseline] += run.scored
    models = {who: _breakdown(entries) for who, entries in scored.items()}
    pooled = (entry for (_, baseline), entries in scored.items() if not baseline for entry in entries)
    return Breakdowns(models, _features(pooled))


def pass_at(k: int, samples: int, passes: int) -> float:
    """The chance that k of the samples, drawn without replacement, include a pass. It is unbiased."""
    return 1 - math.comb(samples - passes, k) / math.comb(samples, k)


def level_order(level: str) -> tuple[bool, str]:
    """Puts 2 before 10."""
    return level == NO_LEVEL, re.sub(r"\d+", lambda digits: digits[0].zfill(20), level)


def _breakdown(entries: Sequence[Entry]) -> Breakdown:
    def interval(k: int) -> Estimate | None:
        return over_samples(entries, lambda some: pass_at(k, len(some), sum(each.passed for each in some)))

    sampling = _sampling(entries)
    intervals = {k: interval(k) for k in sampling.estimates} if sampling else {}
    return Breakdown(sampling, _levels(entries), _passed_by_turn(entries), _features(entries), intervals)


def _sampling(entries: Sequence[Entry]) -> Sampling | None:
    tasks = defaultdict(list)
    for entry in entries:
        tasks[entry.task].append(entry.passed)
    counts = list(map(len, tasks.values()))
    if max(counts, default=0) < 2:
        return None
    fewest = min(counts)
    estimates = {
        k: fmean(pass_at(k, len(samples), sum(samples)) for samples in tasks.values())
        for k in (*(k for k in _USUAL_K if k < fewest), fewest)
    }
    return Sampling(len(tasks), fewest, max(counts), estimates)


def _levels(entries: Sequence[Entry]) -> dict[str, Level]:
    if not any(entry.level for entry in entries):
        return {}
    levels = defaultdict(list)
    for entry in entries:
        levels[entry.level or NO_LEVEL].append(entry)
    return {level: _level(levels[level]) for level in sorted(levels, key=level_order)}


def _level(entries: Sequence[Entry]) -> Level:
    subjects = grouped(entries, lambda entry: entry.subject).values()
    passes = mean_of([entry.passed for entry in some] for some in subjects)
    assert passes
    return Level(len(entries), passes.mean, fmean(entry.reward for entry in entries), passes.low, passes.high)


def _passed_by_turn(entries: Sequence[Entry]) -> list[float]:
    chats = [entry.turns for entry in entries if entry.turns]
    if (longest := max(map(len, chats), default=0)) < 2:
        return []
    return [fmean(any(turns[:turn]) for turns in chats) for turn in range(1, longest + 1)]


def _features(entries: Iterable[Entry]) -> list[FeatureCount]:
    """Empty if nothing failed."""
    asked, failed = Counter[str](), Counter[str]()
    for entry in entries:
        for feature, passed in entry.features:
            asked[feature] += 1
            failed[feature] += not passed
    counts = [FeatureCount(name, failed[name], times, failed[name] / times) for name, times in asked.items()]
    return (
        sorted(counts, key=lambda each: (-each.share, -each.failed, each.feature)) if failed.total() else []
    )
