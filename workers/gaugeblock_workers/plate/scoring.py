"""From a plate job to its verdict."""

from typing import Any, Literal

from pydantic import TypeAdapter

from gaugeblock.kinds.plate.submission import CadSubmission
from gaugeblock.results import Check, Result
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock.tasks.specs import CadScorer, PlateSpec
from gaugeblock.text import printable
from gaugeblock_workers.drawing.drafting import with_drawing
from gaugeblock_workers.drawing.scene import Box, Cylinder, Drilled, Scene, Wanted
from gaugeblock_workers.jobs import ProgramJob
from gaugeblock_workers.judges import Fetch, KnownAnswer, ProgramJudge
from gaugeblock_workers.plate import rules
from gaugeblock_workers.plate.facts import Bore, Facts
from gaugeblock_workers.programs import BUILT_FLOOR, program_in, unbuilt
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_LISTED_BORES = 32
_FACTS = TypeAdapter(Facts)
_RIGHT = reference_program(spec_by_id("plate-01"))
# What is not one clean solid takes booleans that a right plate is spared.
_HOLLOW = f"{_RIGHT}result = result.cut(cq.Workplane().box(1, 1, 1))"


class PlateJob(ProgramJob):
    kind: Literal["cad"] = "cad"
    program: str
    spec: PlateSpec
    scorer: CadScorer


def _known(program: str, reward: float, *failed_checks: str) -> KnownAnswer:
    submission = {"kind": "cad", "completion": program, "spec": "plate-01", "scorer": "0.5.0"}
    return KnownAnswer(submission, reward, failed_checks)


class PlateJudge(ProgramJudge[CadSubmission, PlateJob]):
    job = PlateJob
    scorers = tuple(rules.RUBRICS)
    known_answers = (
        _known(_RIGHT, 1),
        _known(_HOLLOW, BUILT_FLOOR, "gate:clean_solid", "R9:no_other_features"),
    )

    @classmethod
    def job_for(cls, submission: CadSubmission, limits: Limits) -> PlateJob | Result:
        try:
            program = program_in(submission.completion, submission.extraction)
        except NotBuilt as failure:
            return not_built(failure, submission.scorer)
        spec = submission.plate.model_copy(update={"id": None})
        return PlateJob(program=program, spec=spec, scorer=submission.scorer, limits=limits)

    def score(self, job: PlateJob, fetch: Fetch, jail: Jail) -> Result:
        return score(job, jail)


def score(job: PlateJob, jail: Jail) -> Result:
    exact = rules.RUBRICS[job.scorer].exact
    try:
        brep = jail.build_answer(job.program, job.limits)
        facts = jail.inspect(brep, job.limits, "gaugeblock_workers.plate.measure", _FACTS, exact=exact)
    except NotBuilt as failure:
        return not_built(failure, job.scorer)
    return with_drawing(judge(facts, job.spec, job.scorer), job, Scene(brep, wanted=_wanted(job)))


def judge(facts: Facts, spec: PlateSpec, scorer: CadScorer) -> Result:
    gates = rules.gates(facts, spec)
    requirements = rules.requirements(facts, spec, rules.RUBRICS[scorer])
    gates_passed = all(gate.passed for gate in gates)
    share = round(sum(check.passed for check in requirements) / len(requirements), 4) if gates_passed else 0
    reward = max(share, BUILT_FLOOR)
    for check in (checks := gates + requirements):
        check.detail, check.measured = printable(check.detail), printable(check.measured)
    failures = [f"{check.name} is {check.detail}" for check in checks if not check.passed]
    return Result(
        kind="cad",
        status="scored",
        scorer=scorer,
        reward=reward,
        outcome="gated" if not gates_passed else "partial" if failures else "pass",
        detail="; ".join(failures) or "every gate and requirement is met",
        checks=checks,
        metrics=_metrics(reward, gates_passed, requirements),
        measured=_measured(facts),
    )


def not_built(failure: NotBuilt, scorer: CadScorer) -> Result:
    return unbuilt(failure, "cad", scorer, _metrics(0.0, False, []))


def _wanted(job: PlateJob) -> Wanted:
    """To the rubric's finest tolerance, that of a hole's wall, unless a vast hole's facets are coarser."""
    spec = job.spec
    x, y, z = spec.length / 2, spec.width / 2, spec.thickness / 2
    holes = [Cylinder((*at, -2 * z), (*at, 2 * z), spec.hole_diameter) for at in spec.hole_centres]
    plate = Drilled(Box((-x, -y, -z), (x, y, z)), holes)
    return Wanted(plate, max(rules.RUBRICS[job.scorer].diameter_tolerance / 2, spec.hole_diameter / 1000))


def _metrics(reward: float, gates_passed: bool, requirements: list[Check]) -> dict[str, float]:
    passed = {check.name for check in requirements if check.passed}
    return {
        "spec_reward": reward,
        "built": float(bool(requirements)),
        "gates_passed": float(gates_passed),
        **{f"m_{name.replace(':', '_')}": float(name in passed) for name in rules.REQUIREMENTS},
    }


def _measured(facts: Facts) -> dict[str, Any]:
    def listed(bores: list[Bore], *names: str) -> list[dict[str, float]]:
        return [{name: getattr(bore, name) + 0.0 for name in names} for bore in bores[:_LISTED_BORES]]

    return {
        "size": list(facts.box.size),
        "min": list(facts.box.low),
        "max": list(facts.box.high),
        "volume": facts.volume,
        "solids": facts.solids,
        "hole_count": len(facts.holes),
        "holes": listed(facts.holes, "x", "y", "diameter", "depth"),
        "partial_bores": listed(facts.partial_bores, "x", "y", "diameter", "coverage"),
        "side_bores": facts.side_bores,
    }
