"""Breakdowns as tables of text, which the terminal and the page both show."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gaugeblock_evaluation.breakdowns import NO_LEVEL, Breakdown, Breakdowns, FeatureCount, level_order
from gaugeblock_evaluation.by_task import Task, over_tasks, passed, reward
from gaugeblock_evaluation.intervals import Estimate
from gaugeblock_evaluation.summaries import Summary

_MOST_FEATURES, _MOST_COLUMNS = 15, 6


class Cell(NamedTuple):
    text: str = "-"
    share: float | None = None
    aside: str = ""
    """For the page, which has room."""
    interval: str = ""


class Section(NamedTuple):
    title: str
    note: str
    first: str
    """The heading of the rows' names."""
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def decimal(number: float | None) -> str:
    return "-" if number is None else f"{number:.3f}"


def interval(estimate: Estimate | None, layout: str = ".1%") -> str:
    """`layout` is that of the figure. Shares are given in whole percent."""
    if not estimate or estimate.low is None or estimate.high is None:
        return ""
    if layout.endswith("%"):
        return f"[{100 * estimate.low:.0f}, {100 * estimate.high:.0f}]"
    return f"[{estimate.low:{layout}}, {estimate.high:{layout}}]"


def summary_sections(summaries: Sequence[Summary], tasks: Sequence[Task]) -> list[Section]:
    """For a kind with no benchmark, which has such tables of its own."""
    models = [each for each in summaries if not each.baseline and each.scored]
    every = (_shared(models, tasks), _tiers(summaries), _causes(models))
    return [section for section in every if section.rows]


def hardest(tasks: Sequence[Task], models: Sequence[str], most: int) -> Section:
    shown = models if len(models) <= _MOST_COLUMNS else []

    def cells(task: Task) -> list[Cell]:
        each = (task.of_models.get(model) for model in shown)
        return [_share(task.share), *(Cell(decimal(own.reward)) if own else Cell() for own in each)]

    rows = [(task.label, cells(task)) for task in tasks[:most] if task.share < 1]
    note = f"The share that pass{', and the reward of each model' * bool(shown)}. --html opens their answers."
    return Section("Hardest tasks", note, "Task", ["Pass", *shown], rows)


def sections(breakdowns: Breakdowns, order: list[tuple[str, bool]]) -> list[Section]:
    """Those that have something to show. `order` is that of the models."""
    models = {name + " (no model)" * baseline: breakdowns.models[name, baseline] for name, baseline in order}
    real = {name: breakdowns.models[name, False] for name, baseline in order if not baseline}
    every = (_pass_at_k(models), _levels(models), _turns(models), _features(breakdowns.features, real))
    return [section for section in every if section.rows]


def _share(share: float | None) -> Cell:
    return Cell() if share is None else Cell(percent(share), share)


def _estimated(estimate: Estimate | None) -> Cell:
    return _share(estimate.mean)._replace(interval=interval(estimate)) if estimate else Cell()


def _shared(models: Sequence[Summary], tasks: Sequence[Task]) -> Section:
    shared = [task for task in tasks if len(task.of_models) == len(models)]

    def cells(model: str) -> list[Cell]:
        entries = [entry for task in shared for entry in task.of_models[model].entries]
        earned = over_tasks(entries, reward)
        assert earned
        return [
            _estimated(over_tasks(entries, passed)),
            Cell(decimal(earned.mean), None, "", interval(earned, ".3f")),
        ]

    rows = [(each.model, cells(each.model)) for each in models if 0 < len(shared) < len(tasks)]
    note = f"Only the {len(shared):,} task(s) on which every model was scored."
    return Section("On shared tasks", note, "Model", ["Pass", "Reward"], rows)


def _tiers(summaries: Sequence[Summary]) -> Section:
    tiers = sorted({tier for each in summaries for tier in each.tiers}, key=level_order)
    rows = [
        (each.model + " (no model)" * each.baseline, [_estimated(each.tiers.get(tier)) for tier in tiers])
        for each in summaries
        if each.tiers
    ]
    return Section("By tier", "The share that pass, with its 95% interval.", "Model", tiers, rows)


def _causes(models: Sequence[Summary]) -> Section:
    counts = sum((Counter(each.mistakes) for each in models), Counter[str]())

    def cells(label: str) -> list[Cell]:
        if len(models) > _MOST_COLUMNS:
            worst = max(models, key=lambda each: each.mistakes.get(label, 0) / each.scored)
            return [Cell(f"{counts[label]:,}"), Cell(f"{worst.model} ({worst.mistakes[label]:,})")]
        times = [(each.mistakes.get(label, 0), each.scored) for each in models]
        return [Cell(f"{count:,}", count / scored) for count, scored in times]

    headings = ["Answers", "Worst in"] if len(models) > _MOST_COLUMNS else [each.model for each in models]
    note = "Each failed answer counts once, under the first cause that fits. Baselines are left out."
    rows = [(label, cells(label)) for label, _ in counts.most_common()]
    return Section("Failure causes", note, "Cause", headings, rows)


def _pass_at_k(models: Mapping[str, Breakdown]) -> Section:
    sampled = {name: each.pass_at_k for name, each in models.items() if each.pass_at_k}
    ks = sorted({k for each in sampled.values() for k in each.estimates})
    rows = []
    for name, each in sampled.items():
        samples = " to ".join(map(str, sorted({each.fewest_samples, each.most_samples})))
        intervals = models[name].pass_at_k_intervals
        shares = [_estimated(intervals.get(k)) for k in ks]
        rows.append((name, [*shares, Cell(f"{each.tasks:,}"), Cell(samples)]))
    note = "The chance that one of k answers to a task passes, for each k that every task has answers for."
    return Section("pass@k", note, "Model", [*(f"pass@{k}" for k in ks), "Tasks", "Samples"], rows)


def _levels(models: Mapping[str, Breakdown]) -> Section:
    levels = sorted({level for each in models.values() for level in each.levels}, key=level_order)

    def cells(model: Breakdown) -> Iterator[Cell]:
        for each in map(model.levels.get, levels):
            if each:
                bounds = interval(Estimate(each.passed, each.low, each.high, each.scored))
                yield Cell(percent(each.passed), each.passed, f"of {each.scored:,}", bounds)
            else:
                yield Cell()

    headings = [level if level == NO_LEVEL else f"Level {level}" for level in levels]
    rows = [(name, list(cells(each))) for name, each in models.items() if each.levels]
    return Section(
        "By level", "The share of answers that pass, with its 95% interval.", "Model", headings, rows
    )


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
