"""Breakdowns as tables of text, which the terminal and the page both show."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gaugeblock_evaluation.breakdowns import NO_LEVEL, Breakdown, Breakdowns, FeatureCount, level_order

_MOST_FEATURES = 15


class Cell(NamedTuple):
    text: str = "-"
    share: float | None = None
    aside: str = ""
    """For the page, which has room."""


class Section(NamedTuple):
    title: str
    note: str
    first: str
    """The heading of the rows' names."""
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]


def sections(breakdowns: Breakdowns, order: list[tuple[str, bool]]) -> list[Section]:
    """Those that have something to show. `order` is that of the models."""
    models = {name + " (no model)" * baseline: breakdowns.models[name, baseline] for name, baseline in order}
    real = {name: breakdowns.models[name, False] for name, baseline in order if not baseline}
    every = (_pass_at_k(models), _levels(models), _turns(models), _features(breakdowns.features, real))
    return [section for section in every if section.rows]


def _share(share: float | None, aside: str = "") -> Cell:
    return Cell() if share is None else Cell(f"{share:.1%}", share, aside)


def _pass_at_k(models: Mapping[str, Breakdown]) -> Section:
    sampled = {name: each.pass_at_k for name, each in models.items() if each.pass_at_k}
    ks = sorted({k for each in sampled.values() for k in each.estimates})
    rows = []
    for name, each in sampled.items():
        samples = " to ".join(map(str, sorted({each.fewest_samples, each.most_samples})))
        rows.append(
            (name, [*(_share(each.estimates.get(k)) for k in ks), Cell(f"{each.tasks:,}"), Cell(samples)])
        )
    note = "The chance that one of k answers to a task passes, for each k that every task has answers for."
    return Section("pass@k", note, "Model", [*(f"pass@{k}" for k in ks), "Tasks", "Samples"], rows)


def _levels(models: Mapping[str, Breakdown]) -> Section:
    levels = sorted({level for each in models.values() for level in each.levels}, key=level_order)

    def cells(model: Breakdown) -> Iterator[Cell]:
        for each in map(model.levels.get, levels):
            yield _share(each.passed, f"of {each.scored:,}") if each else Cell()

    headings = [level if level == NO_LEVEL else f"Level {level}" for level in levels]
    rows = [(name, list(cells(each))) for name, each in models.items() if each.levels]
    return Section("By level", "The share of answers that pass.", "Model", headings, rows)


def _turns(models: Mapping[str, Breakdown]) -> Section:
    turns = range(max((len(each.passed_by_turn) for each in models.values()), default=0))
    rows = [
        (name, [*map(_share, shares), *[Cell()] * (len(turns) - len(shares))])
        for name, each in models.items()
        if (shares := each.passed_by_turn)
    ]
    note = "The share that have passed by the end of each turn."
    return Section("By turn", note, "Model", [f"Turn {turn + 1}" for turn in turns], rows)


def _features(pooled: list[FeatureCount], models: Mapping[str, Breakdown]) -> Section:
    def worst(feature: str) -> Cell:
        shares = {
            name: count.share
            for name, each in models.items()
            for count in each.features
            if count.feature == feature
        }
        name = max(shares, key=shares.__getitem__)
        return Cell(f"{name} ({shares[name]:.1%})")

    failing, compared = [count for count in pooled if count.failed], len(models) > 1
    rows = [
        (
            count.feature,
            [_share(count.share), Cell(f"{count.failed:,}"), Cell(f"{count.asked:,}")]
            + [worst(count.feature)] * compared,
        )
        for count in failing[:_MOST_FEATURES]
    ]
    note = "Failures over the times asked, in answers that built a part. Baselines are left out."
    if len(failing) > len(rows):
        note += f" --json has {len(failing) - len(rows):,} more."
    headings = ["Fails", "Failed", "Asked", *["Worst in"] * compared]
    return Section("Features that fail most", note, "Feature", headings, rows)
