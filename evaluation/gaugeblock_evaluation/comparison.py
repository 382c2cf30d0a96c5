"""Two models on the tasks that both answered."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from gaugeblock.text import printable
from gaugeblock_evaluation import flags
from gaugeblock_evaluation.by_task import Attempts, Measure, Task, passed, reward, tasks_of
from gaugeblock_evaluation.entries import grouped
from gaugeblock_evaluation.intervals import mean_of
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.report import notes_on
from gaugeblock_evaluation.runs import Collection

_TIE = 1e-9
_MEASURES = {"pass": passed, "reward": reward}


@dataclass
class Difference:
    """B less A. A win is a task on which B did better."""

    a: float
    b: float
    difference: float
    low: float
    high: float
    wins: int
    losses: int
    ties: int


@dataclass
class Move:
    task: str
    a_scored: int
    b_scored: int
    a_pass: float
    b_pass: float
    a_reward: float
    b_reward: float
    difference: float
    """In reward."""
    a_mistake: str
    b_mistake: str


@dataclass
class Paired:
    """One kind's comparison."""

    rules: dict[str, str]
    tasks: int
    only_a: int
    only_b: int
    measures: dict[str, Difference]
    moves: list[Move]
    """Of every task, the largest first."""
    notes: list[str]

    @property
    def moved(self) -> list[Move]:
        return [
            move for move in self.moves if max(abs(move.difference), abs(move.b_pass - move.a_pass)) > _TIE
        ]


@dataclass
class Comparison:
    a: str
    b: str
    kinds: dict[str, Paired]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def compare(a: str, b: str, results: Sequence[Path] = (), *, threshold: float | None = None) -> Comparison:
    """Each side is a results file of one model, or the name of a model in `results`. Raises BadFile."""
    sides = _Sides(printable(a).strip(), printable(b).strip(), [Path(a), Path(b)], results)
    collection = Collection(sides.paths, 0, threshold=threshold, name=sides.name)
    sides.check()
    (a, b), kinds, notes = sides.names, {}, notes_on(collection, threshold)
    for kind, pool in collection.pools.items():
        if pool.mixed:
            raise BadFile(f"{a} and {b} cannot be compared. {flags.mixed_settings(kind, pool)}")
        # A baseline is a model like any other here.
        tasks = tasks_of(entry._replace(baseline=False) for entry in pool.entries)
        if not (shared := [task for task in tasks if len(task.of_models) == 2]):
            notes.append(f"No {kind} task was scored for both.")
            continue
        only_a, only_b = (sum(task.of_models.keys() == {side} for task in tasks) for side in (a, b))
        doubts = dict.fromkeys(
            f"{key.model} is provisional: {doubt}."
            for key, run in collection.runs.items()
            if key.kind == kind
            for doubt in run.doubts(key.tier)
        )
        left_out = f"Unequal coverage: left out are {only_a:,} task(s) of A alone, and {only_b:,} of B alone."
        moves = (_move(task, task.of_models[a], task.of_models[b]) for task in shared)
        kinds[kind] = Paired(
            rules=collection.rules[kind],
            tasks=len(shared),
            only_a=only_a,
            only_b=only_b,
            measures={name: difference(shared, a, b, measure) for name, measure in _MEASURES.items()},
            moves=sorted(moves, key=lambda each: (-abs(each.difference), -abs(each.b_pass - each.a_pass))),
            notes=[*[left_out] * bool(only_a or only_b), *flags.pooling(pool), *doubts],
        )
    if not kinds:
        raise BadFile(f"no task was scored for both {a} and {b}, so there is nothing to pair")
    return Comparison(a, b, kinds, notes)


def difference(tasks: Sequence[Task], a: str, b: str, measure: Measure) -> Difference:
    """Samples of a task are averaged first, since they are no fresh evidence about other tasks."""
    subjects = grouped(tasks, lambda task: task.subject).values()
    pairs = [
        [(task.of_models[a].mean(measure), task.of_models[b].mean(measure)) for task in some]
        for some in subjects
    ]
    found = mean_of(([new - old for old, new in some] for some in pairs), least=-1)
    assert found
    flat = [pair for some in pairs for pair in some]
    wins, losses = sum(new - old > _TIE for old, new in flat), sum(old - new > _TIE for old, new in flat)
    old, new = (fmean(side) for side in zip(*flat, strict=True))
    return Difference(old, new, found.mean, *found.bounds, wins, losses, len(flat) - wins - losses)


def _move(task: Task, a: Attempts, b: Attempts) -> Move:
    counts, shares, rewards = (len(a.entries), len(b.entries)), (a.share, b.share), (a.reward, b.reward)
    return Move(task.label, *counts, *shares, *rewards, b.reward - a.reward, a.shown.mistake, b.shown.mistake)


class _Sides:
    """Sorts rows into A and B. A file goes by its path, since two checkpoints may share a model's name."""

    def __init__(self, a: str, b: str, as_paths: Sequence[Path], results: Sequence[Path]) -> None:
        self.names = a, b
        given = dict(zip(self.names, as_paths, strict=True))
        files = {name: path for name, path in given.items() if path.exists() and not path.is_dir()}
        self._named = [name for name in self.names if name not in files]
        if a == b or (len(files) == 2 and as_paths[0].samefile(as_paths[1])):
            raise BadFile(f"A and B are both {a}")
        if self._named and not results:
            raise BadFile(
                f"{self._named[0]} is no file. To compare models by name, add their results: "
                "gaugeblock compare A B RESULTS..."
            )
        if results and not self._named:
            raise BadFile(
                f"{a} and {b} are files, so {results[0]} has no use. It is for models given by name."
            )
        self._files = list(files)
        self.paths = [*files.values(), *{path.resolve(): path for path in results}.values()]
        self._models: list[dict[str, None]] = [{} for _ in self.paths]

    def name(self, place: int, model: str) -> str | None:
        self._models[place][model] = None
        if place < len(self._files):
            return self._files[place]
        return model if model in self._named else None

    def check(self) -> None:
        for file, models in zip(self._files, self._models, strict=False):
            if len(models) > 1:
                raise BadFile(
                    f"{file} holds {len(models)} models ({flags.listed([*models])}). "
                    f"Name two of them: gaugeblock compare A B {file}"
                )
        known = dict.fromkeys(model for models in self._models[len(self._files) :] for model in models)
        for name in self._named:
            if name not in known:
                raise BadFile(
                    f"{name} is no file, and no model in the results, which hold {', '.join(known)}"
                )
