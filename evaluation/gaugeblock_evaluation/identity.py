"""Telling which rows, of any model or file, answer the same task."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from gaugeblock_evaluation.entries import Entry, grouped, scored_of
from gaugeblock_evaluation.stored import digest_of

_MARKS = ("tier", "level", "task_id", "prompt", "file_name")


@dataclass(frozen=True)
class DroppedTask:
    task: str
    reference: str
    """Its path, if it is a file."""
    reason: str


def with_tasks(entries: Sequence[Entry]) -> list[Entry]:
    """One subject may be asked for in several ways, which its rows' marks tell apart."""
    telling = {
        subject: [mark for mark in _MARKS if _tells_apart(mark, some)]
        for subject, some in grouped(entries, lambda entry: entry.subject).items()
    }
    return [
        entry._replace(
            task=entry.subject + digest_of([str(getattr(entry, mark)) for mark in telling[entry.subject]])
        )
        for entry in entries
    ]


def _tells_apart(mark: str, entries: Sequence[Entry]) -> bool:
    """Not if some models' files merely lack the column, or each model has a prompt of its own."""
    if mark == "file_name":  # a data set may hold one part under two names
        return all(entry.path for entry in entries) and _varies_in_a_batch(
            entries, lambda entry: entry.file_name
        )
    pairs = {(entry.who, getattr(entry, mark)) for entry in entries}
    varies_in_a_model = len(pairs) > len({who for who, _ in pairs})
    return varies_in_a_model or (mark != "prompt" and all(value for _, value in pairs))


def _varies_in_a_batch(entries: Sequence[Entry], mark: Callable[[Entry], Hashable]) -> bool:
    batches = {(entry.who, entry.batch) for entry in entries}
    return len({(entry.who, entry.batch, mark(entry)) for entry in entries}) > len(batches)


def _handles(entries: Sequence[Entry]) -> Callable[[Entry], str]:
    """A task's name, which outlives a change to its reference. Empty if the name is also another's."""

    def name(entry: Entry) -> str:
        return entry.task_id or entry.path or entry.id

    named = grouped(entries, name).items()
    vague = {each for each, some in named if _varies_in_a_batch(some, lambda entry: entry.subject)}
    return lambda entry: "" if name(entry) in vague else name(entry)


def changed_references(entries: Sequence[Entry]) -> list[str]:
    """The names of tasks whose reference differs from model to model."""

    def differs(some: Sequence[Entry]) -> bool:
        models = grouped(some, lambda entry: entry.who).values()
        return len({frozenset(entry.subject for entry in own) for own in models}) > 1

    named = grouped((entry for entry in scored_of(entries) if entry.task_id or entry.path), _handles(entries))
    return [name for name, some in named.items() if name and differs(some)]


def without_bad_references(entries: Sequence[Entry]) -> tuple[list[Entry], list[DroppedTask]]:
    """A task that a bad reference cost one model is dropped for all, unless another file has it mended.

    A file that is missing or was mended has no digest to go by, so these tasks are known by their names.
    """
    handle = _handles(entries)
    mended = {(entry.who, handle(entry)) for entry in scored_of(entries)}
    bad = [entry for entry in entries if entry.bad_reference and handle(entry)]
    lost = grouped((entry for entry in bad if (entry.who, handle(entry)) not in mended), handle)
    subjects = {entry.subject for some in lost.values() for entry in some if entry.spec}
    kept = [
        entry._replace(status="dropped") if handle(entry) in lost or entry.subject in subjects else entry
        for entry in entries
        if not (entry.bad_reference and handle(entry) and (entry.who, handle(entry)) in mended)
    ]
    # Where ids name answers, one reference has many handles.
    tasks = grouped(
        (entry for some in lost.values() for entry in some),
        lambda entry: entry.task_id or entry.path or entry.subject,
    )
    return kept, [DroppedTask(name_of(some), some[0].path, some[0].bad_reference) for some in tasks.values()]


def name_of(entries: Sequence[Entry]) -> str:
    """For the answers to one task. An id that differs among them names the answer."""
    ids = {entry.id for entry in entries} - {""}
    names = (
        *(entry.task_id for entry in entries),
        *(ids if len(ids) == 1 else ()),
        *(entry.path for entry in entries),
        entries[0].title,
    )
    return next(filter(None, names), "unnamed")
