"""Noticing answers to one task that were judged by different rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from gaugeblock_evaluation.entries import Entry, grouped, scored_of


def mixed_settings(entries: Sequence[Entry]) -> dict[str, list[str]]:
    return _differing(entries, lambda entry: entry.settings)


def mixed_conditions(entries: Sequence[Entry]) -> dict[str, dict[str, list[str]]]:
    """For each that differs, the models that have each value."""
    models = grouped((entry for entry in entries if not entry.baseline), lambda entry: entry.model)
    had = {model: {each for entry in some for each in entry.conditions} for model, some in models.items()}
    mixed = _differing([entry for some in models.values() for entry in some], lambda entry: entry.conditions)
    return {
        name: {value: [model for model in had if (name, value) in had[model]] for value in values}
        for name, values in mixed.items()
    }


def _differing(
    entries: Sequence[Entry], of: Callable[[Entry], Iterable[tuple[str, str]]]
) -> dict[str, list[str]]:
    """The values of each setting that differs within a task. From task to task it may."""
    mixed: dict[str, set[str]] = {}
    for some in grouped(scored_of(entries), lambda entry: entry.task).values():
        settings = {setting for entry in some for setting in of(entry)}
        for name, found in grouped(settings, lambda setting: setting[0]).items():
            if len(found) > 1:
                mixed.setdefault(name, set()).update(value for _, value in found)
    return {name: sorted(values) for name, values in sorted(mixed.items())}


def kept_apart(entries: Sequence[Entry]) -> list[Entry]:
    """A model that was judged on one task by two rules gets a line for each."""
    mixed = {who: mixed_settings(some) for who, some in grouped(entries, lambda entry: entry.who).items()}

    def renamed(entry: Entry) -> Entry:
        said = ", ".join(f"{name} {value}" for name, value in entry.settings if name in mixed[entry.who])
        return entry._replace(model=f"{entry.model} ({said})") if said else entry

    return list(map(renamed, entries))


def mixes_rewards(entries: Sequence[Entry]) -> bool:
    """Whether one task has both binary and continuous rewards. Rows do not say which theirs is."""

    def modes(some: Sequence[Entry]) -> Iterator[str]:
        for entry in some:
            if 0 < entry.reward < 1:
                yield "continuous"
            elif entry.continuous not in (None, entry.reward):
                yield "binary"

    tasks = grouped(scored_of(entries), lambda entry: entry.task)
    return any(len({*modes(some)}) > 1 for some in tasks.values())


def with_continuous_rewards(entries: Sequence[Entry]) -> list[Entry]:
    return [
        entry._replace(reward=entry.continuous)
        if entry.continuous is not None and entry.reward in (0, 1)
        else entry
        for entry in entries
    ]


def retried(entries: Sequence[Entry]) -> list[str]:
    """The models that had several turns, if another failed with only one."""
    models = grouped(scored_of(entry for entry in entries if not entry.baseline), lambda entry: entry.model)
    several = [model for model, some in models.items() if any(len(entry.turns) > 1 for entry in some)]
    single = (entry for model, some in models.items() if model not in several for entry in some)
    return several if any(not entry.passed for entry in single) else []
