"""Everything that a report says, before it is laid out for a terminal or a page."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock_evaluation.breakdowns import Breakdowns, break_down
from gaugeblock_evaluation.intervals import Estimate
from gaugeblock_evaluation.ranking import Leaderboard, Standing, leaderboard
from gaugeblock_evaluation.runs import Collection, Key, Run
from gaugeblock_evaluation.sections import Section, sections
from gaugeblock_evaluation.stored import Row, feedback_of
from gaugeblock_evaluation.summaries import Summary, summarise


class Failures(NamedTuple):
    """Those of one kind. Baselines are left out."""

    counts: list[tuple[str, int]]
    """Of each mistake, the commonest first."""
    examples: dict[str, list[tuple[str, Row]]]
    """For each mistake, some failed answers and their models."""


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

    def lines_of(self, kind: str) -> Sequence[Standing | Summary]:
        return self.cad.standings if self.cad and kind == self.ranked_kind else self.summaries[kind]

    def sections_of(self, kind: str) -> list[Section]:
        order = [(line.model, line.baseline) for line in self.lines_of(kind)]
        return sections(self.breakdowns[kind], order) if kind in self.breakdowns else []

    def title_of(self, kind: str) -> str:
        return feedback_of(kind).title or kind

    def note_on(self, kind: str) -> str:
        return feedback_of(kind).note

    def rules_of(self, kind: str) -> str:
        return (
            ", ".join(f"{name} {value}" for name, value in self.rules.get(kind, {}).items())
            or "nothing scored"
        )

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
        return {"kinds": kinds, "notes": self.notes}


def build_report(paths: Sequence[Path], examples: int = 3) -> Report:
    """`examples` is how many failed answers to keep of each model and mistake."""
    collection = Collection(paths, examples)
    by_kind: dict[str, dict[Key, Run]] = defaultdict(dict)
    for key, run in collection.runs.items():
        by_kind[key.kind][key] = run
    breakdowns = {kind: break_down(runs) for kind, runs in by_kind.items()}
    ranked_kind = next((kind for kind in by_kind if feedback_of(kind).benchmark), "")
    ranked = by_kind.pop(ranked_kind, {})
    return Report(
        rules=dict(collection.rules),
        cad=leaderboard(ranked) if ranked else None,
        summaries={kind: summarise(kind, runs) for kind, runs in sorted(by_kind.items())},
        examples=_failures(ranked, examples).examples,
        notes=_notes(collection),
        ranked_kind=ranked_kind,
        failures={kind: _failures(runs, examples) for kind, runs in by_kind.items()},
        breakdowns=breakdowns,
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def decimal(number: float | None) -> str:
    return "-" if number is None else f"{number:.3f}"


def interval(estimate: Estimate | None) -> str:
    if not estimate or estimate.low is None or estimate.high is None:
        return ""
    return f"[{100 * estimate.low:.0f}, {100 * estimate.high:.0f}]"


def _failures(runs: dict[Key, Run], most: int) -> Failures:
    counts, examples, kept = Counter[str](), defaultdict(list), Counter[tuple[str, str]]()
    for key, run in sorted(runs.items()):
        if key.baseline:
            continue
        counts += run.mistakes
        for label, row in run.examples:
            if kept[label, key.model] < most:
                kept[label, key.model] += 1
                examples[label].append((key.model, row))
    return Failures(counts.most_common(), dict(examples))


def _notes(collection: Collection) -> list[str]:
    notes = [
        f"The {kind} results come from {len(fingerprints)} different kernels or sets of limits."
        for kind, fingerprints in collection.fingerprints.items()
        if len(fingerprints) > 1
    ]
    if collection.unreadable:
        notes.append(f"{collection.unreadable} unscored row(s) have no kind, so they are in no table.")
    if collection.superseded:
        notes.append(
            f"{collection.superseded} row(s) are left out for another run of the same model and tier."
        )
    return notes
