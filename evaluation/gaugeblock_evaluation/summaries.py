"""A ranking and a table of averages for each kind that has no benchmark of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from gaugeblock.kinds import registry
from gaugeblock.kinds.feedback import Figure
from gaugeblock_evaluation.by_task import over_tasks, passed, reward
from gaugeblock_evaluation.entries import Entry, grouped
from gaugeblock_evaluation.intervals import Estimate, mean_of, median_of
from gaugeblock_evaluation.ranking import NO_TIER
from gaugeblock_evaluation.runs import MOST_LOST, Key, Run

FIGURES = {name: kind.feedback.figures for name, kind in registry.KINDS.items()}


@dataclass
class Summary:
    model: str
    baseline: bool
    mean_reward: float | None
    """Over answers, as are the figures."""
    figures: dict[str, float | None]
    scored: int
    zeros: int
    unscored: int
    outcomes: dict[str, int]
    provisional: list[str]
    rank: int | None = None
    tasks: int = 0
    pass_rate: Estimate | None = None
    """Over tasks, as are `reward` and `tiers`."""
    reward: Estimate | None = None
    intervals: dict[str, Estimate | None] = field(default_factory=dict)
    """Of the figures."""
    tiers: dict[str, Estimate | None] = field(default_factory=dict)
    mistakes: dict[str, int] = field(default_factory=dict)
    unranked: list[str] = field(default_factory=list)


def summarise(kind: str, runs: dict[Key, Run], mixed: Sequence[str] = ()) -> list[Summary]:
    """`mixed` names the settings that differ within a task. With any, nobody is ranked."""
    by_model: dict[tuple[str, bool], dict[str, Run]] = defaultdict(dict)
    for key, run in runs.items():
        by_model[key.model, key.baseline][key.tier] = run
    summaries = [_summary(kind, *who, tiers) for who, tiers in by_model.items()]
    tasks = len({entry.task for key, run in runs.items() if not key.baseline for entry in run.scored})
    models = [each for each in summaries if not each.baseline]
    for each in models:
        if not each.tasks:
            each.unranked.append("nothing was scored")
        elif tasks - each.tasks > MOST_LOST * tasks:
            each.unranked.append(f"scored on {each.tasks:,} of the {tasks:,} tasks")
        each.unranked += [f"the {name} is mixed" for name in mixed]

    def score(summary: Summary) -> float:
        return round(summary.reward.mean, 9) if summary.reward else -1

    ranked = [each for each in models if not each.unranked]
    for each in ranked:
        each.rank = 1 + sum(score(rival) > score(each) for rival in ranked)
    # Those with no rank stand by how much they answered, so that the order suggests none.
    return sorted(
        summaries,
        key=lambda each: (
            each.baseline,
            bool(each.unranked),
            -each.tasks if each.unranked else -score(each),
            each.model,
        ),
    )


def _summary(kind: str, model: str, baseline: bool, tiers: dict[str, Run]) -> Summary:
    scored = [entry for run in tiers.values() for entry in run.scored]
    subjects = list(grouped(scored, lambda entry: entry.subject).values())

    def average(figure: Figure) -> float | None:
        return figure.average(values) if (values := _values(figure, scored)) else None

    def interval(figure: Figure) -> Estimate | None:
        clusters = (_values(figure, some) for some in subjects)
        if figure.average is median:
            return median_of(clusters)
        return mean_of(clusters) if figure.average is fmean else None

    figures = FIGURES.get(kind, {})
    return Summary(
        model=model,
        baseline=baseline,
        mean_reward=average(Figure("Reward", lambda entry: entry.reward)),
        figures={name: average(figure) for name, figure in figures.items()},
        scored=len(scored),
        zeros=sum(entry.reward == 0 for entry in scored),
        unscored=sum(len(run.entries) for run in tiers.values()) - len(scored),
        outcomes=dict(Counter(entry.outcome for entry in scored).most_common()),
        provisional=list(dict.fromkeys(doubt for tier, run in tiers.items() for doubt in run.doubts(tier))),
        tasks=len({entry.task for entry in scored}),
        pass_rate=over_tasks(scored, passed),
        reward=over_tasks(scored, reward),
        intervals={name: interval(figure) for name, figure in figures.items()},
        tiers={
            tier or NO_TIER: over_tasks(run.scored, passed)
            for tier, run in sorted(tiers.items())
            if any(tiers)
        },
        mistakes=dict(sum((run.mistakes for run in tiers.values()), Counter[str]()).most_common()),
    )


def _values(figure: Figure, entries: Sequence[Entry]) -> list[float]:
    return [value for entry in entries if (value := figure.of(entry)) is not None]
