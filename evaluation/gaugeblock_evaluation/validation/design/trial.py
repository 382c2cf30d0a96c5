"""Running every case through the service, and counting where its verdicts and the known truth disagree."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.validation.design import amounts, counts, holes, regions, stances, walls
from gaugeblock_evaluation.validation.design.cases import Case, Dice, Family

_FAMILIES: tuple[Family, ...] = (
    *(amounts.size, amounts.bulk, counts.topology, counts.faces, holes.limits, holes.forms),
    *(regions.boxes, regions.cylinders, regions.references, walls.limits, walls.edges),
    *(stances.symmetry, stances.overhangs),
)
_ROUNDS = (
    "as built",
    "NURBS copy",
    "split faces",
    "as built",
    "NURBS copy",
    "unfused halves",
    "as built",
    "split faces",
)
_BATCH = 32


class Counts(BaseModel):
    right: int = 0
    wrong: int = 0
    false_pass: int = 0
    false_rejection: int = 0
    not_built: int = 0


class Mistake(BaseModel):
    error: Literal["false_pass", "false_rejection", "not_built"]
    check: str
    family: str
    style: str
    detail: str
    submission: dict[str, Any]


class Findings(BaseModel):
    checks: dict[str, Counts] = {}
    total: Counts = Counts()
    mistakes: list[Mistake] = []


def all_cases() -> list[Case]:
    """The same every time. Each round has new dimensions, and builds its parts in its own style."""
    return [
        Case(claim, style)
        for number, style in enumerate(_ROUNDS)
        for family in _FAMILIES
        for claim in family(Dice(f"{family.__module__.rpartition('.')[2]} {family.__name__} {number}"))
    ]


def sample(cases: Sequence[Case], count: int, seed: int) -> list[Case]:
    """Takes each check in turn, on either side of its limit."""
    lots = defaultdict(list)
    for case in random.Random(seed).sample(cases, len(cases)):
        lots[case.check, case.claim.holds].append(case)
    return list(filter(None, itertools.chain(*itertools.zip_longest(*lots.values()))))[:count]


def run_trial(
    cases: Sequence[Case], service: BlockingScorer, advance: Callable[[int], object] = lambda _: None
) -> Findings:
    """Raises unless every case is scored: one that was not proves nothing either way."""
    findings = Findings()
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        for case, result in zip(
            batch, service.score_many([each.submission() for each in batch]), strict=True
        ):
            built, holds = result.raise_for_status().metrics["valid"], case.claim.holds
            rows = findings.total, findings.checks.setdefault(case.check, Counts())
            _count(rows, "right" if holds else "wrong")
            if built and result.checks[0].passed == holds:
                continue
            error: Any = "not_built" if not built else "false_rejection" if holds else "false_pass"
            _count(rows, error)
            detail = result.checks[0].detail if built else result.detail
            about = {"check": case.check, "family": case.claim.family, "style": case.style, "detail": detail}
            findings.mistakes.append(Mistake(error=error, submission=case.submission(), **about))
        advance(len(batch))
    return findings


def _count(rows: Sequence[Counts], column: str) -> None:
    for row in rows:
        setattr(row, column, getattr(row, column) + 1)
