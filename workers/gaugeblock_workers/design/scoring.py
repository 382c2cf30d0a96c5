"""From a design job to its verdict."""

import functools
from collections import Counter
from typing import Literal, cast

from gaugeblock.kinds.design import KIND
from gaugeblock.kinds.design.requirement import RegionRequirement
from gaugeblock.kinds.design.submission import DesignSubmission, RequirementsField
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock_workers.design import rules
from gaugeblock_workers.design.overlays import overlays
from gaugeblock_workers.design.survey import survey
from gaugeblock_workers.drawing.drafting import with_drawing
from gaugeblock_workers.drawing.scene import Scene
from gaugeblock_workers.judges import Fetch, KnownAnswer, ProgramJudge
from gaugeblock_workers.known_ball import BALL
from gaugeblock_workers.programs import ScriptJob
from gaugeblock_workers.references import PreparedReferences, bad_reference, geometry_of
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_REGIONS = "gaugeblock_workers.design.reference"

_DRILLED = "result = cq.Workplane().box(8, 6, 2).faces('>Z').workplane().center(1, 0).hole(2)"
_KNOWN = [
    {"check": "size", "x": 8, "y": 6, "z": 2},
    {"check": "volume", "value": 89.717, "tolerance": 0.001},
    {"check": "holes", "diameter": 2, "count": 1, "at": [[1, 0, 0]], "through": True},
    {"check": "faces", "type": "plane", "value": 6},
    {"check": "filled", "region": {"box": {"low": [-4, -3, -1], "high": [0, 3, 1]}}},
    {"check": "overhang", "max": 0},
    {"check": "wall", "min": 2},
    {"check": "wall", "min": 2.1, "name": "thicker"},
    {"check": "symmetric", "plane": "YZ"},
    {"check": "keep_out", "region": BALL, "tolerance": 0.5},
]


class DesignJob(ScriptJob):
    kind: Literal["design"] = "design"
    requirements: RequirementsField
    """A region that is a reference is named by its digest, since it travels apart."""


class DesignJudge(ProgramJudge[DesignSubmission, DesignJob]):
    job = DesignJob
    scorers = (rules.SCORER,)
    known_answers = (
        KnownAnswer(
            {"kind": "design", "completion": _DRILLED, "requirements": _KNOWN},
            0.7,
            ["thicker", "symmetric", "keep_out"],
        ),
    )

    def __init__(self, events: Counter[str]) -> None:
        super().__init__(events)
        self._regions = PreparedReferences(events)

    @classmethod
    def job_for(cls, submission: DesignSubmission, limits: Limits) -> DesignJob:
        fields = KIND.map_references(submission.given(), lambda region: cast(Reference, region).digest)
        choices = submission.model_dump(include={"variable", "language"})
        job = DesignJob(requirements=fields["requirements"], limits=limits, **choices)
        job.take_program(submission.completion, submission.extraction)
        return job

    def score(self, job: DesignJob, fetch: Fetch, jail: Jail) -> Result:
        # First, so that whether a region is refused never depends on the answer.
        regions = {}
        for digest, (index, deflection) in _references(job).items():
            prepare = functools.partial(_prepare, digest, deflection, job, fetch, jail)
            key = digest, deflection, job.language, job.limits
            if isinstance(region := self._regions.get(key, prepare), str):
                return bad_reference("design", region, f"requirements.{index}.region")
            regions[digest] = region
        requirements = rules.with_gates(job.requirements)
        try:
            brep = job.build(jail)
            found = survey(brep, [each.question() for each in requirements], regions, job.limits, jail)
        except NotBuilt as failure:
            return rules.not_built(failure)
        verdict = rules.judge(requirements, found)
        marks = overlays(requirements, found.readings, verdict.checks, regions) if job.drawing else ()
        return with_drawing(verdict, job, Scene(brep, list(marks)))


def _references(job: DesignJob) -> dict[str, tuple[int, float]]:
    """For each, the first requirement that has it, and the finest deflection that any asks of it."""
    found: dict[str, tuple[int, float]] = {}
    for index, each in enumerate(job.requirements):
        if isinstance(each, RegionRequirement) and isinstance(each.region, str):
            deflection = each.question().deflection or 0
            first, finest = found.get(each.region, (index, deflection))
            found[each.region] = first, min(finest, deflection)
    return found


def _prepare(digest: str, deflection: float, job: DesignJob, fetch: Fetch, jail: Jail) -> bytes:
    data = geometry_of(reference := fetch(digest), None, job.limits, jail, job.language)
    return jail.transform(data, job.limits, _REGIONS, form=reference.form, deflection=deflection)
