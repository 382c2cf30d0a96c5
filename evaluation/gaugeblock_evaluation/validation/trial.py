"""Running mutants through a scorer, and counting where it and the oracle disagree."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from pydantic import BaseModel, Field

from gaugeblock import Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import CadScorer
from gaugeblock_evaluation.validation.mutants import KNOWN_LIMITATION, Mutant
from gaugeblock_evaluation.validation.oracle import Expectation, expect
from gaugeblock_evaluation.validation.programs import program

_BATCH = 64


class Counts(BaseModel):
    mutants: int = 0
    wrong: int = 0
    false_full_credit: int = 0
    right: int = 0
    false_rejection: int = 0
    left_out: int = 0
    not_built: int = 0
    same_failed_checks: int = 0

    def add(self, right: bool | None, paid: bool, built: bool, agreed: bool) -> None:
        self.mutants += 1
        self.wrong += right is False
        self.false_full_credit += right is False and paid
        self.right += right is True
        self.false_rejection += right is True and not paid
        self.left_out += right is None
        self.not_built += not built
        self.same_failed_checks += right is not None and agreed


class Mistake(BaseModel):
    """A wrong part paid in full, or a right part that was not."""

    spec_id: str | None
    family: str
    change: str
    expected_failures: list[str]
    reward: float | None
    detail: str
    program: str


class Findings(Counts):
    scorer: CadScorer
    suite: CadScorer
    families: dict[str, Counts] = Field(default_factory=dict)
    mistakes: list[Mistake] = Field(default_factory=list)


def sample(suite: Sequence[Mutant], count: int, seed: int) -> list[Mutant]:
    """Takes the changes in turn, each on a random spec, so that even a small slice meets them all."""
    rng = random.Random(seed)
    by_change = defaultdict(list)
    for mutant in suite:
        by_change[mutant.family, mutant.change].append(mutant)
    shuffled = [rng.sample(group, len(group)) for group in by_change.values()]
    rng.shuffle(shuffled)
    drawn = set(itertools.islice(filter(None, itertools.chain(*itertools.zip_longest(*shuffled))), count))
    return [mutant for group in by_change.values() for mutant in group if mutant in drawn]


def run_trial(
    mutants: Sequence[Mutant],
    service: BlockingScorer,
    *,
    scorer: CadScorer,
    suite: CadScorer,
    advance: Callable[[int], object] = lambda _: None,
) -> Findings:
    """Raises Unavailable: a mutant that was not scored proves nothing either way."""
    findings = Findings(scorer=scorer, suite=suite)
    for start in range(0, len(mutants), _BATCH):
        batch = mutants[start : start + _BATCH]
        results = service.score_many(
            {"kind": "cad", "completion": program(mutant.part), "spec": mutant.spec, "scorer": scorer}
            for mutant in batch
        )
        for mutant, result in zip(batch, results, strict=True):
            _record(findings, mutant, expect(mutant.part, mutant.target, suite), result.raise_for_status())
        advance(len(batch))
    return findings


def _record(findings: Findings, mutant: Mutant, expected: Expectation, result: Result) -> None:
    right = None if mutant.family == KNOWN_LIMITATION else expected.right
    paid, built = result.reward == 1, bool(result.checks)
    for counts in (findings, findings.families.setdefault(mutant.family, Counts())):
        counts.add(right, paid, built, agreed=built and expected.agrees_with(result.failed_checks))
    if right not in (None, paid):
        findings.mistakes.append(
            Mistake(
                spec_id=mutant.spec.id,
                family=mutant.family,
                change=mutant.change,
                expected_failures=expected.failed,
                reward=result.reward,
                detail=result.detail,
                program=program(mutant.part),
            )
        )
