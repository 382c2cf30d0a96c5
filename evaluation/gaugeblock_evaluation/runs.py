"""Sorting result rows into runs, and choosing the run that counts for each model and tier."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.mistakes import CUT_OFF, mistake
from gaugeblock_evaluation.rows import Stamp
from gaugeblock_evaluation.stored import Row, read_rows

_MOST_LOST = 0.05


class Entry(NamedTuple):
    """What is kept of every row: no model text, so that large files fit in memory."""

    spec: str
    status: str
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


class Key(NamedTuple):
    kind: str
    model: str
    baseline: bool
    tier: str


@dataclass(eq=False)
class Run:
    """One model's answers at one tier, from one pass of `gaugeblock score` or from its shards."""

    entries: list[Entry] = field(default_factory=list)
    examples: list[tuple[str, Row]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    mistakes: Counter[str] = field(default_factory=Counter)
    ranked: bool = True
    """If not, answers that were cut off do not make it provisional."""

    @property
    def specs(self) -> set[str]:
        return {entry.spec for entry in self.entries}

    @property
    def scored(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status == "scored"]

    def overlaps(self, other: "Run") -> bool:
        """Whether they share a task. Tasks with different ids may share a reference."""
        ours, theirs = ({entry.task_id for entry in run.entries} for run in (self, other))
        if not self.ranked and "" not in ours | theirs and ours.isdisjoint(theirs):
            return False
        return bool((self.specs & other.specs) - {""})

    def doubts(self, tier: str) -> list[str]:
        """Why its figures are provisional."""
        statuses = Counter(entry.status for entry in self.entries)
        lost = statuses["unavailable"] + (self.mistakes[CUT_OFF] if self.ranked else 0)
        of = f"of {len(self.entries)} {tier}".strip()
        doubts = list(self.gaps)
        if statuses["invalid"]:
            doubts.append(f"{statuses['invalid']} {of} rows are invalid")
        if lost > _MOST_LOST * len(self.entries):
            doubts.append(f"{lost} {of} answers were cut off or never came")
        return doubts


@dataclass
class _Pass:
    """The rows that one `gaugeblock score` wrote."""

    runs: dict[Key, Run] = field(default_factory=lambda: defaultdict(Run))
    rows: int = 0
    unreadable: int = 0
    last: Stamp | None = None

    def gaps(self) -> Iterator[str]:
        if self.last and self.rows == self.last.row < self.last.rows:
            yield f"scoring stopped at row {self.rows} of {self.last.rows}"
        if self.unreadable:
            yield f"{self.unreadable} input line(s) could not be read"


class Collection:
    """Raises BadFile on rows that cannot be compared."""

    def __init__(self, paths: Sequence[Path], examples: int) -> None:
        self.rules: dict[str, dict[str, str]] = defaultdict(dict)
        self.fingerprints: dict[str, set[str | None]] = defaultdict(set)
        self.unreadable = 0
        self.superseded = 0
        self._examples = examples
        self._first_seen: dict[tuple[str, str], Path] = {}
        self._runs: dict[Key, list[Run]] = defaultdict(list)
        for path in paths:
            self._read(path)
        self.runs = {key: self._choose(key, runs) for key, runs in self._runs.items()}

    def _read(self, path: Path) -> None:
        current = _Pass()
        for row in read_rows(path):
            if row.stamp and current.last and row.stamp.row == 1:  # files that were joined end to end
                self._close(current)
                current = _Pass()
            current.rows += 1
            current.last = row.stamp
            if row.kind:
                key = Key(printable(row.kind), row.model or printable(path.stem), row.baseline, row.tier)
                self._add(current.runs[key], row, path)
            else:
                current.unreadable += 1
        if not current.rows:
            raise BadFile(f"{path} holds no results")
        self._close(current)

    def _close(self, finished: _Pass) -> None:
        self.unreadable += finished.unreadable
        for key, run in finished.runs.items():
            run.gaps += finished.gaps()
            self._runs[key].append(run)

    def _add(self, run: Run, row: Row, path: Path) -> None:
        if row.status == "scored":
            self._check_rules(row, path)
            run.ranked = bool(row.feedback.benchmark)
            if (run.ranked or row.drawable) and row.outcome != "pass":
                label = printable(mistake(row))
                run.mistakes[label] += 1
                if run.mistakes[label] <= self._examples:
                    run.examples.append((label, row))
        run.entries.append(_entry(row))

    def _check_rules(self, row: Row, path: Path) -> None:
        kind = printable(row.kind or "")
        self.fingerprints[kind].add(row.fingerprint)
        rules = {"scorer": printable(row.scorer or "")}
        if row.extraction and row.completion is not None:
            rules["extraction"] = row.extraction
        rules |= {name: row.text(name) or default for name, default in row.feedback.same_rules.items()}
        for name in row.feedback.stated_rules:
            if self.rules[kind].setdefault(name, stated := row.text(name) or "default") != stated:
                self.rules[kind][name] = "varies"
        for name, value in rules.items():
            first = self._first_seen.setdefault((kind, name), path)
            if (known := self.rules[kind].setdefault(name, value)) != value:
                raise BadFile(
                    f"these {kind} results cannot be compared: {first} has {name} {known}, and {path} has "
                    f"{name} {value}. Report them apart, or score them again with one --{name}."
                )

    def _choose(self, key: Key, runs: list[Run]) -> Run:
        """The latest clean run, else the latest. Runs that share no spec are shards of one."""
        whole: list[Run] = []
        for run in runs:
            if whole and not whole[-1].overlaps(run):
                whole[-1].entries += run.entries
                whole[-1].examples += run.examples
                whole[-1].gaps += run.gaps
                whole[-1].mistakes += run.mistakes
                whole[-1].ranked &= run.ranked
            else:
                whole.append(run)
        widest = max(len(run.specs) for run in whole)
        clean = [run for run in whole if len(run.specs) == widest and not run.doubts(key.tier)]
        chosen = (clean or whole)[-1]
        self.superseded += sum(len(run.entries) for run in whole if run is not chosen)
        return chosen


def _entry(row: Row) -> Entry:
    return Entry(
        spec=row.spec_key,
        status=row.status,
        outcome=printable(row.outcome or ""),
        reward=row.reward or 0,
        metrics=row.metrics,
        checks={printable(name): passed for name, passed in row.verdicts},
        passed=row.feedback.passes(row.outcome or ""),
        task=row.task_key,
        task_id=row.text("task_id"),
        level=row.level,
        turns=row.turn_passes,
        features=tuple((sys.intern(printable(name)), passed) for name, passed in row.feedback.features(row)),
    )
