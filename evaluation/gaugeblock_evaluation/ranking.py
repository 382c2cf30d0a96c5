"""The leaderboard of a kind that has a fixed set of tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from gaugeblock.kinds.feedback import Benchmark
from gaugeblock_evaluation.intervals import Estimate, estimate
from gaugeblock_evaluation.runs import Key, Run
from gaugeblock_evaluation.stored import feedback_of

NO_TIER = "no tier"


@dataclass
class Standing:
    model: str
    baseline: bool
    rank: int | None
    all_pass: Estimate | None
    mean_reward: float | None
    scored: int
    zeros: int
    unscored: int
    tiers: dict[str, Estimate | None]
    checks: dict[str, float]
    """Pass rates. `built` is over all scored answers, and the rest are over built ones."""
    mistakes: dict[str, int]
    provisional: list[str]
    unranked: list[str]


@dataclass
class Leaderboard:
    split: str
    standings: list[Standing]
    counted: str = ""
    """The tiers that count, in words."""

    @property
    def tiers(self) -> list[str]:
        return sorted({tier for standing in self.standings for tier in standing.tiers})

    @property
    def checks(self) -> list[str]:
        return list(dict.fromkeys(name for standing in self.standings for name in standing.checks))

    @property
    def mistakes(self) -> list[tuple[str, int]]:
        """Of the models alone, commonest first."""
        counts = (Counter(standing.mistakes) for standing in self.standings if not standing.baseline)
        return sum(counts, Counter[str]()).most_common()

    def makers(self, mistake: str) -> list[tuple[str, int]]:
        """The models that make a mistake, the most frequent first."""
        counts = {each.model: each.mistakes.get(mistake, 0) for each in self.standings if not each.baseline}
        return (+Counter(counts)).most_common()


def leaderboard(runs: dict[Key, Run]) -> Leaderboard:
    """`runs` are of one kind."""
    benchmark = feedback_of(next(iter(runs)).kind).benchmark
    assert benchmark
    answered, splits = {spec for run in runs.values() for spec in run.specs}, benchmark.splits()
    split = max(splits, key=lambda name: len(answered & splits[name]) / len(splits[name]))
    by_model: dict[tuple[str, bool], dict[str, Run]] = defaultdict(dict)
    for key, run in runs.items():
        by_model[key.model, key.baseline][key.tier or NO_TIER] = run
    standings = [_standing(*who, tiers, benchmark, split) for who, tiers in by_model.items()]

    def score(standing: Standing) -> float:
        return round(standing.all_pass.mean, 9) if standing.all_pass else -1

    ranked = [standing for standing in standings if not standing.baseline and not standing.unranked]
    for standing in ranked:
        standing.rank = 1 + sum(score(rival) > score(standing) for rival in ranked)
    standings.sort(key=lambda each: (each.baseline, each.rank is None, -score(each), each.model))
    return Leaderboard(split, standings, _counted(benchmark))


def _standing(
    model: str, baseline: bool, tiers: dict[str, Run], benchmark: Benchmark, split: str
) -> Standing:
    counted = [tiers[tier] for tier in benchmark.tiers if tier in tiers] or list(tiers.values())
    scored = [entry for run in tiers.values() for entry in run.scored]
    rewards = [
        entry.metrics.get(benchmark.reward_metric, entry.reward) for run in counted for entry in run.scored
    ]
    missing, foreign = _coverage(tiers, benchmark, split)
    all_pass = estimate([share for _, share in sorted(_per_spec(counted).items())])
    doubts = [
        doubt for tier, run in sorted(tiers.items()) for doubt in run.doubts(tier.removeprefix(NO_TIER))
    ]
    if missing and not baseline:
        doubts.append("the run is incomplete")
    verdicts = defaultdict(list)
    for entry in scored:
        for name, passed in {"built": bool(entry.checks), **entry.checks}.items():
            verdicts[name].append(passed)
    return Standing(
        model=model,
        baseline=baseline,
        rank=None,
        # A baseline for one tier would seem to beat models that answered them all.
        all_pass=None if baseline and not tiers.keys() >= {*benchmark.tiers} else all_pass,
        mean_reward=fmean(rewards) if rewards else None,
        scored=len(scored),
        zeros=sum(entry.reward == 0 for entry in scored),
        unscored=sum(len(run.entries) for run in tiers.values()) - len(scored),
        tiers={tier: estimate(list(_per_spec([run]).values())) for tier, run in sorted(tiers.items())},
        checks={name: fmean(passes) for name, passes in verdicts.items()},
        mistakes=dict(sum((run.mistakes for run in tiers.values()), Counter[str]()).most_common()),
        provisional=list(dict.fromkeys(doubts)),
        unranked=[] if baseline else missing + foreign + ([] if all_pass else ["nothing was scored"]),
    )


def _per_spec(runs: Iterable[Run]) -> dict[str, float]:
    """The all-pass share, in run order. Each tier weighs the same, however many answers it has."""
    shares = defaultdict(list)
    for run in runs:
        passes = defaultdict(list)
        for entry in run.scored:
            passes[entry.spec].append(entry.outcome == "pass")
        for spec, outcomes in passes.items():
            shares[spec].append(fmean(outcomes))
    return {spec: fmean(values) for spec, values in shares.items()}


def _coverage(tiers: dict[str, Run], benchmark: Benchmark, split: str) -> tuple[list[str], list[str]]:
    """What the headline tiers lack, and what they have beyond the split."""
    wanted = benchmark.splits()[split]
    answered = [tiers[tier].specs if tier in tiers else set() for tier in benchmark.tiers]
    tasks, covered = len(answered) * len(wanted), sum(len(some & wanted) for some in answered)
    foreign = set().union(*answered) - wanted
    return (
        [f"answers {covered} of the {tasks} {split} tasks of {_counted(benchmark)}"]
        if covered < tasks
        else [],
        [f"answers {len(foreign)} spec(s) outside the {split} split"] if foreign else [],
    )


def _counted(benchmark: Benchmark) -> str:
    return f"{benchmark.tiers[0]} to {benchmark.tiers[-1]}"
