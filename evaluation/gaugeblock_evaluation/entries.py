"""What a report keeps of every row: no model text, so that large files fit in memory."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from gaugeblock.kinds import registry
from gaugeblock.text import printable
from gaugeblock_evaluation.mistakes import mistake
from gaugeblock_evaluation.stored import Row, digest_of

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_NAME_CHARACTERS = 80
# Each holds the continuous reward, whichever one was asked for.
_REWARD_METRICS = {"cad": "spec_reward", "shape": "iou", "part": "part_reward", "design": "design_reward"}


class Entry(NamedTuple):
    spec: str
    status: str
    """A row's own, or `dropped` if its task was."""
    outcome: str
    reward: float
    metrics: dict[str, float]
    checks: dict[str, bool]
    passed: bool = False
    task: bytes = b""
    task_id: str = ""
    level: str = ""
    turns: tuple[bool, ...] = ()
    """Whether each turn's answer passed."""
    features: tuple[tuple[str, bool], ...] = ()
    model: str = ""
    baseline: bool = False
    tier: str = ""
    id: str = ""
    subject: bytes = b""
    """The spec, reference, requirements or original. Tasks that share one are not independent."""
    prompt: bytes = b""
    path: str = ""
    """Of the reference, if it is a file."""
    title: str = ""
    """The subject in words, for a task with no better name."""
    answer: bytes = b""
    """Equal for copies of one answer, however they were scored."""
    batch: int = 0
    """Counts the passes of `gaugeblock score` that were read."""
    line: Hashable = None
    """Within a batch, equal answers with one of these are copies of one line."""
    shelved: int = -1
    mistake: str = ""
    settings: tuple[tuple[str, str], ...] = ()
    fix: str = ""
    """The flags with which a failed answer would pass, if it is the right shape."""
    conditions: tuple[tuple[str, str], ...] = ()
    """How it was asked for and read. Models may differ in these and still be ranked."""
    continuous: float | None = None
    bad_reference: str = ""
    """What is wrong with it."""

    @property
    def file_name(self) -> str:
        """The folder is left out, since it depends on where the answers lay."""
        return self.path.replace("\\", "/").rpartition("/")[2]

    @property
    def who(self) -> tuple[str, bool]:
        return self.model, self.baseline


def entry_of(row: Row, model: str, batch: int, shelved: int) -> Entry:
    scored, task_id = row.status == "scored", row.text("task_id")
    subject, label = row.feedback.subject(row), row.text("id")
    prompt = None if task_id else row.columns.get("prompt")
    marks: list[object] = [label, *map(row.label, ("sample", "seed", "run_id")), row.replies]
    if not any(row.replies.values()):
        marks += [row.outcome, row.metrics]
    # With nothing to name its task, a row is a task of its own.
    known = subject or task_id or label or [model, row.stamp.digest if row.stamp else row.columns]
    return Entry(
        spec=(spec := row.spec_key),
        status=row.status,
        outcome=sys.intern(printable(row.outcome or "")),
        reward=row.reward or 0,
        metrics=row.metrics,
        checks={sys.intern(printable(name)): passed for name, passed in row.verdicts},
        passed=row.passed,
        task_id=task_id,
        level=row.level,
        turns=row.turn_passes,
        features=tuple((sys.intern(printable(name)), passed) for name, passed in row.feedback.features(row)),
        model=model,
        baseline=row.baseline,
        tier=row.tier,
        id=label,
        subject=digest_of(known),
        prompt=digest_of(prompt) if prompt else b"",
        path=row.attachment_path,
        title=spec or printable(subject, _NAME_CHARACTERS),
        answer=digest_of(marks),
        batch=batch,
        line=row.label("sample") or (row.stamp and (row.stamp.row, row.stamp.digest)),
        shelved=shelved,
        mistake=sys.intern(printable(mistake(row))) if scored and not row.passed else "",
        settings=tuple((name, _setting(row.text(name))) for name in row.feedback.stated_rules),
        fix=_fix(row) if scored and not row.passed else "",
        conditions=tuple((name, sys.intern(value)) for name, value in _conditions(row)),
        continuous=row.metrics.get(_REWARD_METRICS.get(row.kind or "", "")),
        bad_reference=printable(row.detail) if row.bad_reference else "",
    )


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """In the order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def scored_of(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.status == "scored"]


def _setting(text: str) -> str:
    """1 and 1.0 are one setting."""
    return sys.intern(text.removesuffix(".0") or "default")


def _fix(row: Row) -> str:
    found = (row.measured or {}).get("misplacement")
    fields = found.get("fix") if row.cause and isinstance(found, dict) else None
    flags = (f"--{name} {value}" for name, value in fields.items()) if isinstance(fields, dict) else ()
    return sys.intern(printable(" ".join(flags)))


def _conditions(row: Row) -> Iterator[tuple[str, str]]:
    if isinstance(given := row.columns.get("sampling"), dict):  # as `gaugeblock eval` stores it
        said = ", ".join(f"{name} {value}" for name, value in sorted(given.items()))
        yield "sampling", printable(said) or "the defaults"
    if kind := registry.find(row.kind):
        yield from (
            (name, row.text(name) or "none") for name in ("variable", "language") if name in kind.options
        )
