"""Reading results files into one run for each kind, model and tier."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gaugeblock.text import printable
from gaugeblock_evaluation import mixing, thresholds
from gaugeblock_evaluation.entries import Entry, entry_of, grouped, scored_of
from gaugeblock_evaluation.identity import DroppedTask, with_tasks, without_bad_references
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.mistakes import CUT_OFF
from gaugeblock_evaluation.pooling import pooled
from gaugeblock_evaluation.rows import Stamp
from gaugeblock_evaluation.stored import Row, Shelf, feedback_of, read_rows

__all__ = ["Collection", "Entry", "Key", "Pool", "Run"]

MOST_LOST = 0.05

Namer = Callable[[int, str], str | None]
"""From a file's place among the paths and a row's model to the name that it counts under, if it counts."""


class Key(NamedTuple):
    kind: str
    model: str
    baseline: bool
    tier: str


@dataclass(eq=False)
class Run:
    """One model's answers at one tier, from all its seeds and shards."""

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
        return scored_of(self.entries)

    def doubts(self, tier: str) -> list[str]:
        """Why its figures are provisional."""
        statuses = Counter(entry.status for entry in self.entries)
        lost = statuses["unavailable"] + (self.mistakes[CUT_OFF] if self.ranked else 0)
        of = f"of {len(self.entries)} {tier}".strip()
        doubts = list(self.gaps)
        if statuses["invalid"]:
            doubts.append(f"{statuses['invalid']} {of} rows are invalid")
        if lost > MOST_LOST * len(self.entries):
            doubts.append(f"{lost} {of} answers were cut off or never came")
        return doubts


@dataclass
class Pool:
    """The entries of one kind that count, and what was found in gathering them."""

    entries: list[Entry] = field(default_factory=list)
    dropped: list[DroppedTask] = field(default_factory=list)
    mixed: dict[str, list[str]] = field(default_factory=dict)
    """The values of each setting that differs within a task."""
    mixed_rewards: bool = False
    repeated: int = 0
    seeds: dict[str, int] = field(default_factory=dict)
    """Of the models that have several."""


@dataclass
class _Batch:
    """The rows that one `gaugeblock score` wrote."""

    rows: int = 0
    unreadable: int = 0
    last: Stamp | None = None

    def gaps(self) -> Iterator[str]:
        if self.last and self.rows == self.last.row < self.last.rows:
            yield f"scoring stopped at row {self.rows} of {self.last.rows}"
        if self.unreadable:
            yield f"{self.unreadable} input line(s) could not be read"


class Collection:
    """Raises BadFile on rows that cannot be compared. With `whole` or examples, the rows are on `shelf`."""

    def __init__(
        self,
        paths: Sequence[Path],
        examples: int,
        *,
        threshold: float | None = None,
        whole: bool = False,
        name: Namer = lambda _, model: model,
    ) -> None:
        self.rules: dict[str, dict[str, str]] = defaultdict(dict)
        self.fingerprints: dict[str, set[str | None]] = defaultdict(set)
        self.superseded = 0
        self.shelf = Shelf() if whole or examples else None
        self.runs: dict[Key, Run] = {}
        self._examples, self._threshold, self._name = examples, threshold, name
        self._first_seen: dict[tuple[str, str], Path] = {}
        self._batches: list[_Batch] = []
        self._tiers: dict[str, str] = {}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for place, path in enumerate(paths):
            self._read(place, path)
        if threshold is not None and self._entries:
            thresholds.require_a_use(self._entries)
        self.unreadable = sum(batch.unreadable for batch in self._batches)
        self.pools = {kind: self._pool(kind, self._entries.pop(kind)) for kind in list(self._entries)}

    def _read(self, place: int, path: Path) -> None:
        self._batches.append(batch := _Batch())
        for row in read_rows(path):
            if row.stamp and batch.last and row.stamp.row == 1:  # files that were joined end to end
                self._batches.append(batch := _Batch())
            batch.rows += 1
            batch.last = row.stamp
            if not row.kind:
                batch.unreadable += 1
            elif (model := self._name(place, row.model or printable(path.stem))) is not None:
                self._add(row, model, path)
        if not batch.rows:
            raise BadFile(f"{path} holds no results")

    def _add(self, row: Row, model: str, path: Path) -> None:
        if self._threshold is not None:
            row = thresholds.rejudged(row, self._threshold, path)
        if row.status == "scored":
            self._check_rules(row, path)
        shelved = self.shelf.put(row) if self.shelf else -1
        entry = entry_of(row, model, len(self._batches) - 1, shelved)
        if not row.feedback.benchmark:  # the user's own tiers keep their first spelling
            entry = entry._replace(tier=self._tiers.setdefault((tier := row.label("tier")).upper(), tier))
        self._entries[printable(row.kind or "")].append(entry)

    def _check_rules(self, row: Row, path: Path) -> None:
        kind = printable(row.kind or "")
        self.fingerprints[kind].add(row.fingerprint)
        rules = {"scorer": printable(row.scorer or "")}
        if row.stated_extraction and row.completion is not None:
            rules["extraction"] = row.stated_extraction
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

    def _pool(self, kind: str, entries: list[Entry]) -> Pool:
        entries, dropped = without_bad_references(entries)
        entries = with_tasks(entries)
        pool = Pool([], dropped, mixing.mixed_settings(entries), mixing.mixes_rewards(entries))
        if pool.mixed:
            entries = mixing.kept_apart(entries)
        if pool.mixed_rewards:
            entries = mixing.with_continuous_rewards(entries)
        for key, some in grouped(entries, lambda entry: Key(kind, *entry.who, entry.tier)).items():
            self.runs[key] = run = self._join(key, some, pool)
            pool.entries += run.entries
            failed = grouped((entry for entry in run.scored if entry.mistake), lambda entry: entry.mistake)
            for label, makers in failed.items() if self.shelf else ():
                assert self.shelf
                run.examples += [(label, self.shelf.get(each.shelved)) for each in makers[: self._examples]]
        return pool

    def _join(self, key: Key, entries: list[Entry], pool: Pool) -> Run:
        batches = {
            batch: self._run(key, some) for batch, some in grouped(entries, lambda entry: entry.batch).items()
        }
        flawed = {batch for batch, run in batches.items() if run.doubts(key.tier)}
        if feedback_of(key.kind).benchmark:
            # By a benchmark's rules, a run that went wrong gives way to a clean one.
            clean = {spec for batch, run in batches.items() if batch not in flawed for spec in run.specs}
            redone = {batch for batch in flawed if batches[batch].specs <= clean}
            self.superseded += sum(len(batches[batch].entries) for batch in redone)
            entries = [entry for entry in entries if entry.batch not in redone]
        kept, seeds = pooled(entries, flawed)
        pool.repeated += len(scored_of(entries)) - len(scored_of(kept))
        if seeds > pool.seeds.get(key.model, 1):
            pool.seeds[key.model] = seeds
        return self._run(key, kept)

    def _run(self, key: Key, entries: list[Entry]) -> Run:
        batches = dict.fromkeys(entry.batch for entry in entries)
        return Run(
            entries,
            gaps=[gap for batch in batches for gap in self._batches[batch].gaps()],
            mistakes=Counter(entry.mistake for entry in scored_of(entries) if entry.mistake),
            ranked=bool(feedback_of(key.kind).benchmark),
        )
