"""A table of averages for each kind that has no leaderboard of its own."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from gaugeblock.kinds import registry
from gaugeblock.kinds.feedback import Figure
from gaugeblock_evaluation.runs import Key, Run

FIGURES = {name: kind.feedback.figures for name, kind in registry.KINDS.items()}


@dataclass
class Summary:
    model: str
    baseline: bool
    mean_reward: float | None
    figures: dict[str, float | None]
    scored: int
    zeros: int
    unscored: int
    outcomes: dict[str, int]
    provisional: list[str]


def summarise(kind: str, runs: dict[Key, Run]) -> list[Summary]:
    by_model: dict[tuple[str, bool], dict[str, Run]] = defaultdict(dict)
    for key, run in runs.items():
        by_model[key.model, key.baseline][key.tier] = run
    summaries = [_summary(kind, *who, tiers) for who, tiers in by_model.items()]
    return sorted(summaries, key=lambda each: (each.baseline, -(each.mean_reward or 0), each.model))


def _summary(kind: str, model: str, baseline: bool, tiers: dict[str, Run]) -> Summary:
    scored = [entry for run in tiers.values() for entry in run.scored]

    def average(figure: Figure) -> float | None:
        values = [value for entry in scored if (value := figure.of(entry)) is not None]
        return figure.average(values) if values else None

    return Summary(
        model=model,
        baseline=baseline,
        mean_reward=average(Figure("Reward", lambda entry: entry.reward)),
        figures={name: average(figure) for name, figure in FIGURES.get(kind, {}).items()},
        scored=len(scored),
        zeros=sum(entry.reward == 0 for entry in scored),
        unscored=sum(len(run.entries) for run in tiers.values()) - len(scored),
        outcomes=dict(Counter(entry.outcome for entry in scored).most_common()),
        provisional=list(dict.fromkeys(doubt for tier, run in tiers.items() for doubt in run.doubts(tier))),
    )
