"""Everything that a report says, before it is laid out for a terminal or a page."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaugeblock_evaluation import gallery, thresholds
from gaugeblock_evaluation.breakdowns import Breakdowns, break_down
from gaugeblock_evaluation.by_task import Task, tasks_of
from gaugeblock_evaluation.flags import advice, flags
from gaugeblock_evaluation.gallery import Failures
from gaugeblock_evaluation.ranking import Leaderboard, Standing, leaderboard
from gaugeblock_evaluation.runs import Collection, Key, Pool, Run
from gaugeblock_evaluation.sections import Section, decimal, interval, percent, sections, summary_sections
from gaugeblock_evaluation.stored import Row, Shelf, feedback_of
from gaugeblock_evaluation.summaries import Summary, summarise

__all__ = ["Failures", "Report", "build_report", "decimal", "interval", "percent"]


@dataclasses.dataclass
class Report:
    rules: dict[str, dict[str, str]]
    cad: Leaderboard | None
    """That of `ranked_kind`."""
    summaries: dict[str, list[Summary]]
    examples: dict[str, list[tuple[str, Row]]]
    """Those of `ranked_kind`."""
    notes: list[str]
    ranked_kind: str = ""
    """The first kind with a fixed set of tasks. The others are summed up."""
    failures: dict[str, Failures] = dataclasses.field(default_factory=dict)
    """Of the kinds that are summed up."""
    breakdowns: dict[str, Breakdowns] = dataclasses.field(default_factory=dict)
    pools: dict[str, Pool] = dataclasses.field(default_factory=dict)
    tasks: dict[str, list[Task]] = dataclasses.field(default_factory=dict)
    """The hardest first."""
    flags: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    shelf: Shelf | None = None

    def lines_of(self, kind: str) -> Sequence[Standing | Summary]:
        return self.cad.standings if self.cad and kind == self.ranked_kind else self.summaries[kind]

    def models_of(self, kind: str) -> list[str]:
        return [line.model for line in self.lines_of(kind) if not line.baseline]

    def tasks_of(self, kind: str) -> list[Task]:
        """Those that a model answered."""
        return [task for task in self.tasks.get(kind, ()) if task.of_models]

    def sections_of(self, kind: str) -> list[Section]:
        order = [(line.model, line.baseline) for line in self.lines_of(kind)]
        own = summary_sections(self.summaries[kind], self.tasks_of(kind)) if kind in self.summaries else []
        return own + (sections(self.breakdowns[kind], order) if kind in self.breakdowns else [])

    def advice_on(self, kind: str) -> list[str]:
        return advice(self.pools[kind]) if kind in self.pools else []

    def title_of(self, kind: str) -> str:
        return feedback_of(kind).title or kind

    def note_on(self, kind: str) -> str:
        return feedback_of(kind).note

    def rules_of(self, kind: str) -> str:
        return rules_in_words(self.rules.get(kind, {}))

    def as_json(self) -> dict[str, Any]:
        models: dict[str, Sequence[Any]] = {**self.summaries}
        kinds: dict[str, dict[str, Any]] = defaultdict(dict)
        if self.cad:
            models[self.ranked_kind], kinds[self.ranked_kind]["split"] = self.cad.standings, self.cad.split
        for kind, lines in models.items():
            kinds[kind] |= {**self.rules.get(kind, {}), "models": list(map(dataclasses.asdict, lines))}
        for kind, breakdowns in self.breakdowns.items():
            for line in kinds[kind]["models"]:
                line |= breakdowns.models[line["model"], line["baseline"]].as_json()
            if breakdowns.features:
                kinds[kind]["features"] = list(map(dataclasses.asdict, breakdowns.features))
        for kind, pool in self.pools.items():
            kinds[kind] |= {
                "notes": self.flags[kind] + self.advice_on(kind),
                "dropped_tasks": list(map(dataclasses.asdict, pool.dropped)),
                "tasks": list(map(_task_as_json, self.tasks_of(kind))),
            }
        return {"kinds": kinds, "notes": self.notes}


def build_report(
    paths: Sequence[Path], examples: int = 3, *, threshold: float | None = None, whole: bool = False
) -> Report:
    """`examples` is how many failed answers to keep of each model and mistake.

    With `whole`, every row stays at hand for a page or for flat files. Raises BadFile.
    """
    collection = Collection(paths, examples, threshold=threshold, whole=whole)
    pools = collection.pools
    by_kind: dict[str, dict[Key, Run]] = defaultdict(dict)
    for key, run in collection.runs.items():
        by_kind[key.kind][key] = run
    breakdowns = {kind: break_down(runs) for kind, runs in by_kind.items()}
    tasks = {kind: tasks_of(pool.entries) for kind, pool in pools.items()}
    ranked_kind = next((kind for kind in by_kind if feedback_of(kind).benchmark), "")
    room = gallery.EXAMPLE_BYTES // max(len(by_kind), 1)
    ranked = by_kind.pop(ranked_kind, {})
    return Report(
        rules=dict(collection.rules),
        cad=leaderboard(ranked) if ranked else None,
        summaries={
            kind: summarise(kind, runs, [*pools[kind].mixed]) for kind, runs in sorted(by_kind.items())
        },
        examples=gallery.failures(ranked, examples, room).examples,
        notes=notes_on(collection, threshold),
        ranked_kind=ranked_kind,
        failures={kind: gallery.failures(runs, examples, room) for kind, runs in by_kind.items()},
        breakdowns=breakdowns,
        pools=pools,
        tasks=tasks,
        flags={
            kind: flags(kind, pool, tasks[kind], ranked=kind == ranked_kind) for kind, pool in pools.items()
        },
        shelf=collection.shelf,
    )


def rules_in_words(rules: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in rules.items()) or "nothing scored"


def notes_on(collection: Collection, threshold: float | None) -> list[str]:
    notes = [
        f"The {kind} results come from {len(fingerprints)} different kernels or sets of limits."
        for kind, fingerprints in collection.fingerprints.items()
        if len(fingerprints) > 1
    ]
    if collection.unreadable:
        notes.append(f"{collection.unreadable} unscored row(s) have no kind, so they are in no table.")
    if collection.superseded:
        notes.append(
            f"{collection.superseded} row(s) of runs that went wrong are left out for a clean run "
            "of the same model and tier."
        )
    if threshold is not None:
        notes.append(thresholds.note(threshold, collection.pools))
    return notes


def _task_as_json(task: Task) -> dict[str, Any]:
    models = {
        model: {"scored": len(each.entries), "passed": each.passes, "mean_reward": each.reward}
        for model, each in task.of_models.items()
    }
    about = {"task": task.label, "tier": task.tier, "level": task.level}
    return about | {"pass_rate": task.share, "mean_reward": task.reward, "models": models}
