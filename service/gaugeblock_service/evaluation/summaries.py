"""A table of averages for each kind that has no leaderboard of its own."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from gaugeblock_service.evaluation.runs import Entry, Key, Run


class Figure(NamedTuple):
    heading: str
    of: Callable[[Entry], float | None]
    """None leaves an answer out of the average."""
    average: Callable[[list[float]], float] = fmean
    layout: str = ".1%"

    def show(self, value: float | None) -> str:
        return "-" if value is None else format(value, self.layout)


def _saving(ratio: str) -> Callable[[Entry], float | None]:
    return lambda entry: 1 - entry.metrics[ratio] if ratio in entry.metrics else None


def _metric(name: str) -> Callable[[Entry], float | None]:
    return lambda entry: entry.metrics.get(name)


def _exact(entry: Entry) -> bool:
    return entry.outcome in ("compressed", "not_shorter")


FIGURES = {
    "roundtrip": {
        "exact": Figure("Exact", _exact),
        "compression": Figure("Saved when exact", lambda entry: entry.reward if _exact(entry) else None),
        "gzip_compression": Figure("gzip saves", _saving("gzip_ratio")),
        "deflate_compression": Figure("DEFLATE saves", _saving("deflate_ratio")),
        "beats_gzip": Figure("Beats gzip", lambda entry: _exact(entry) and entry.metrics.get("beats_gzip")),
        "beats_deflate": Figure(
            "Beats DEFLATE", lambda entry: _exact(entry) and entry.metrics.get("beats_deflate")
        ),
    },
    "shape": {
        "pass": Figure("Pass", lambda entry: entry.outcome == "pass"),
        "built": Figure("Built", _metric("built")),
        "valid": Figure("Valid", _metric("valid")),
        "topology_matches": Figure("Same topology", _metric("topology_matches")),
        "iou": Figure("Mean IoU", _metric("iou"), layout=".3f"),
        "median_chamfer": Figure("Median chamfer", _metric("chamfer"), median, ".3g"),
    },
}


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
