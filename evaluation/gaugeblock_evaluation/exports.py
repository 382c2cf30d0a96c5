"""A report's answers and tables as flat rows, which a data frame takes as they are."""

import dataclasses
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeAlias

from gaugeblock.kinds import registry
from gaugeblock_evaluation.by_task import Attempts
from gaugeblock_evaluation.comparison import Comparison
from gaugeblock_evaluation.entries import grouped
from gaugeblock_evaluation.identity import name_of
from gaugeblock_evaluation.intervals import Estimate
from gaugeblock_evaluation.ranking import Standing
from gaugeblock_evaluation.report import Report
from gaugeblock_evaluation.rows import STAMP
from gaugeblock_evaluation.stored import Row
from gaugeblock_evaluation.summaries import Summary

Flat: TypeAlias = dict[str, Any]
Table: TypeAlias = Callable[[], Iterator[Flat]]
"""It can be read twice."""

# Results that have flat columns of their own, and what is too large for a cell.
_LEFT_OUT = {STAMP, "checks", "metrics", "measured", "errors", "drawing", "input_drawing", "label"}
_LEFT_OUT |= {"reward_model", "prompt", "earlier_turns", "cached"}


def report_tables(report: Report) -> dict[str, Table]:
    """The report must have been built with `whole`."""
    tables = {"answers": partial(_answers, report), "tasks": partial(_tasks, report)}
    tables |= {"dropped_tasks": partial(_dropped, report), "notes": partial(_notes, report)}
    return tables | {name: partial(_by_model, report, rows) for name, rows in _OF_A_MODEL.items()}


def comparison_tables(comparison: Comparison) -> dict[str, Table]:
    sides = {"model_a": comparison.a, "model_b": comparison.b}

    def measures() -> Iterator[Flat]:
        for kind, paired in comparison.kinds.items():
            for name, each in paired.measures.items():
                yield {
                    "kind": kind,
                    **sides,
                    "measure": name,
                    "tasks": paired.tasks,
                    **dataclasses.asdict(each),
                }

    def tasks() -> Iterator[Flat]:
        for kind, paired in comparison.kinds.items():
            yield from ({"kind": kind, **sides, **dataclasses.asdict(move)} for move in paired.moves)

    return {"comparison": measures, "comparison_tasks": tasks}


def _answers(report: Report) -> Iterator[Flat]:
    assert report.shelf
    for kind, pool in report.pools.items():
        names = _task_names(report, kind)
        for entry in pool.entries:
            row, scored = report.shelf.get(entry.shelved), entry.status == "scored"
            flat = _head(kind, *entry.who) | {
                "task": names[entry.task],
                "id": entry.id or None,
                "task_id": entry.task_id or None,
                "tier": entry.tier or None,
                "level": entry.level or None,
                "status": entry.status,
                "reward": float(entry.reward) if scored else None,
                "passed": entry.passed if scored else None,
                "outcome": entry.outcome if scored else None,
                "mistake": entry.mistake or None if scored else None,
                "failed_checks": "; ".join(row.failed_checks) or None,
                "detail": row.detail,
                **{f"metric_{name}": value for name, value in entry.metrics.items() if scored},
            }
            for name, value in _carried(row):
                if name not in flat:
                    flat[name] = value
                elif name in ("task", "passed", "mistake", "failed_checks") or name.startswith("metric_"):
                    flat[f"input_{name}"] = value
            yield flat


def _carried(row: Row) -> Iterator[tuple[str, Any]]:
    attachment = kind.attachment if (kind := registry.find(row.kind)) else None
    for name, value in row.columns.items():
        if name == attachment:
            yield name, row.attachment_path or None
        elif name == "completion":
            yield name, value if isinstance(value, str) else row.reply
        elif name not in _LEFT_OUT and value is not None:
            yield from _flattened(name, value)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for inner, each in value.items():
            yield f"{name}_{inner}", json.dumps(each) if isinstance(each, Mapping | list) else each
    else:
        yield name, json.dumps(value) if isinstance(value, list) else value


def _task_names(report: Report, kind: str) -> dict[bytes, str]:
    every = grouped(report.pools[kind].entries, lambda entry: entry.task)
    return {key: name_of(some) for key, some in every.items()} | {
        task.key: task.label for task in report.tasks[kind]
    }


def _tasks(report: Report) -> Iterator[Flat]:
    for kind, tasks in report.tasks.items():
        for place, task in enumerate(tasks, 1):
            about = {"task": task.label, "tier": task.tier or None, "level": task.level or None}
            for who, attempts in task.attempts.items():
                yield _head(kind, *who) | about | {"hardest": place, **_attempts(attempts)}


def _attempts(attempts: Attempts) -> Flat:
    return {
        "scored": len(attempts.entries),
        "passed": attempts.passes,
        "pass_rate": attempts.share,
        "mean_reward": attempts.reward,
        "mistake": attempts.shown.mistake or None,
    }


def _dropped(report: Report) -> Iterator[Flat]:
    for kind, pool in report.pools.items():
        yield from ({"kind": kind, **dataclasses.asdict(each)} for each in pool.dropped)


def _notes(report: Report) -> Iterator[Flat]:
    yield from ({"kind": None, "note": note} for note in report.notes)
    for kind, flags in report.flags.items():
        yield from ({"kind": kind, "note": note} for note in flags + report.advice_on(kind))


Line: TypeAlias = Standing | Summary
_Rows: TypeAlias = Callable[[Report, str, Line], Iterator[Flat]]


def _by_model(report: Report, rows: _Rows) -> Iterator[Flat]:
    for kind in report.pools:
        for line in report.lines_of(kind):
            yield from (_head(kind, line.model, line.baseline) | row for row in rows(report, kind, line))


def _models(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    flat: Flat = {"rank": line.rank, "scored": line.scored, "zeros": line.zeros, "unscored": line.unscored}
    flat["tasks"] = sum((line.model, line.baseline) in task.attempts for task in report.tasks[kind])
    if isinstance(line, Standing):
        flat |= _spread("pass_rate", line.all_pass) | {"reward": line.mean_reward}
        flat |= {f"check_{name}": share for name, share in line.checks.items()}
    else:
        flat |= _spread("pass_rate", line.pass_rate) | _spread("reward", line.reward)
        for name, value in line.figures.items():
            flat |= _spread(name, line.intervals[name]) | {name: value}
    caveats = {"provisional": line.provisional, "unranked": line.unranked}
    yield flat | {name: "; ".join(why) or None for name, why in caveats.items()} | report.rules.get(kind, {})


def _tiers(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    return ({"tier": tier, **_spread("pass_rate", each)} for tier, each in line.tiers.items())


def _mistakes(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    for label, count in line.mistakes.items():
        yield {"mistake": label, "answers": count, "share": count / line.scored}


def _levels(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    for level, each in report.breakdowns[kind].models[line.model, line.baseline].levels.items():
        spread = {"pass_rate": each.passed, "pass_rate_low": each.low, "pass_rate_high": each.high}
        yield {"level": level, "scored": each.scored, **spread, "mean_reward": each.mean_reward}


def _pass_at_k(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    for k, each in report.breakdowns[kind].models[line.model, line.baseline].pass_at_k_intervals.items():
        yield {"k": k, **_spread("pass_at_k", each)}


def _turns(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    shares = report.breakdowns[kind].models[line.model, line.baseline].passed_by_turn
    return ({"turn": turn, "pass_rate": share} for turn, share in enumerate(shares, 1))


def _features(report: Report, kind: str, line: Line) -> Iterator[Flat]:
    return map(dataclasses.asdict, report.breakdowns[kind].models[line.model, line.baseline].features)


def _head(kind: str, model: str, baseline: bool) -> Flat:
    return {"kind": kind, "model": model, "baseline": baseline}


def _spread(name: str, estimate: Estimate | None) -> Flat:
    values = (estimate.mean, estimate.low, estimate.high) if estimate else (None,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


_OF_A_MODEL: dict[str, _Rows] = {
    "models": _models,
    "tiers": _tiers,
    "levels": _levels,
    "mistakes": _mistakes,
    "pass_at_k": _pass_at_k,
    "turns": _turns,
    "features": _features,
}
