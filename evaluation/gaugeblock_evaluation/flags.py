"""What a reader must know before trusting one kind's tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gaugeblock_evaluation import mixing, thresholds
from gaugeblock_evaluation.by_task import Task
from gaugeblock_evaluation.entries import Entry, grouped, scored_of
from gaugeblock_evaluation.identity import changed_references
from gaugeblock_evaluation.runs import Pool

_LISTED = 5


def flags(kind: str, pool: Pool, tasks: Sequence[Task], *, ranked: bool) -> list[str]:
    """A `ranked` kind's benchmark says for itself who covers it."""
    return [
        *([mixed_settings(kind, pool)] if pool.mixed else []),
        *(() if ranked else _coverage(tasks)),
        *pooling(pool),
    ]


def mixed_settings(kind: str, pool: Pool) -> str:
    found = " and ".join(f"{name} {listed(values)}" for name, values in pool.mixed.items())
    remedy = (
        "Pass --threshold to judge them all alike."
        if kind == thresholds.KIND
        else f"Score them again with one --{next(iter(pool.mixed))}."
    )
    return f"Mixed settings: the same tasks were judged with {found}. {remedy}"


def pooling(pool: Pool) -> Iterator[str]:
    if pool.mixed_rewards:
        yield "Mixed settings: some rewards are binary and others continuous, so all are shown as continuous."
    if models := mixing.retried(pool.entries):
        yield f"Mixed settings: {listed(models)} had several turns, and others had one."
    for name, values in mixing.mixed_conditions(pool.entries).items():
        ways = [f"{value} ({listed(models)})" for value, models in values.items()]
        yield f"Mixed settings: the {name} differs: {listed(ways, '; ')}."
    if changed := changed_references(pool.entries):
        yield (
            f"Mixed references: models were scored on different versions of {listed(changed)}, "
            "which count as different tasks."
        )
    if pool.dropped:
        tasks = [
            f"{each.task}{f' at {each.reference}' * (each.reference not in ('', each.task))} ({each.reason})"
            for each in pool.dropped
        ]
        yield f"{len(tasks):,} task(s) with a bad reference are dropped for all: {listed(tasks, '; ')}."
    if pool.seeds:
        seeds = [f"{count} of {model}" for model, count in pool.seeds.items()]
        yield f"Runs that answer the same tasks are pooled as seeds: {listed(seeds)}."
    if pool.repeated:
        yield f"{pool.repeated:,} repeated row(s) are counted once."


def advice(pool: Pool) -> list[str]:
    failed = [entry for entry in scored_of(pool.entries) if not entry.passed and not entry.baseline]
    fixes = grouped((entry for entry in failed if entry.fix), lambda entry: entry.fix)
    return [
        f"{len(some):,} of the {len(failed):,} failed answers would pass "
        f"if scored with {fix}: {listed([f'{count:,} of {model}' for model, count in _by_model(some)])}."
        for fix, some in sorted(fixes.items(), key=lambda item: -len(item[1]))
    ]


def _by_model(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    return Counter(entry.model for entry in entries).most_common()


def listed(names: Sequence[str], between: str = ", ") -> str:
    more = f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
    return between.join(names[:_LISTED]) + more


def _coverage(tasks: Sequence[Task]) -> Iterator[str]:
    asked = [task.of_models for task in tasks if task.of_models]
    models = {model for answers in asked for model in answers}
    if (shared := sum(len(answers) == len(models) for answers in asked)) < len(asked):
        yield (
            f"Unequal coverage: of {len(asked):,} tasks, every model was scored on {shared:,}. "
            "`gaugeblock compare` pairs two models on the tasks that both answered."
        )
    if any(
        len({len(answers[model].entries) for answers in asked if model in answers}) > 1 for model in models
    ):
        yield (
            "Some tasks have more answers than others. The ranking weighs each task the same, "
            "and the averages weigh each answer the same."
        )
