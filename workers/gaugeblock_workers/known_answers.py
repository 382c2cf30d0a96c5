"""Scoring each kind's known answers, to tell a fault of the service from an answer's."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from gaugeblock.kinds import registry
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock.submissions import parse_submission
from gaugeblock_workers.jobs import Job
from gaugeblock_workers.judges import Fetch, Judge, KnownAnswer
from gaugeblock_workers.kinds import JUDGES
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.sandbox.selftest import Finding

Score = Callable[[Judge[Any, Any], Job, Fetch], Result]

_REMEDY = "Reinstall the service extra in a new virtual environment."


def try_known_answers(kind: str, score: Score, limits: Limits) -> Finding:
    judge = JUDGES[kind](Counter())  # a new one, which has kept nothing and whose work is not counted
    problems = (_problem(judge, known, score, limits) for known in judge.known_answers)
    return Finding(f"known {kind} answers", next(filter(None, problems), None), _REMEDY)


def _problem(judge: Judge[Any, Any], known: KnownAnswer, score: Score, limits: Limits) -> str | None:
    submission, references = parse_submission(known.submission), dict[str, Reference]()

    def note(reference: object) -> None:
        assert isinstance(reference, Reference)
        references[reference.digest] = reference

    registry.named(submission.kind).map_references(submission.given(), note)
    job = judge.job_for(submission, limits)
    result = job if isinstance(job, Result) else score(judge, job, references.__getitem__)
    as_known = result.reward is not None and (
        known.reward is None or math.isclose(result.reward, known.reward, abs_tol=1e-6)
    )
    if as_known and result.failed_checks == list(known.failed_checks):
        return None
    return f"one got a verdict that it should not, with a reward of {result.reward}: {result.detail}"
