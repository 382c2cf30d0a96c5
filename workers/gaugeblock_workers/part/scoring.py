"""From a part job to its verdict."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable
from typing import Literal

from pydantic import Field, TypeAdapter

from gaugeblock.kinds.part.submission import PartAlignment, PartSubmission
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock_workers.drawing.drafting import with_drawing
from gaugeblock_workers.drawing.scene import PackedModel, Pose, Scene, Wanted
from gaugeblock_workers.judges import Fetch, KnownAnswer, ProgramJudge
from gaugeblock_workers.known_ball import BALL, BALL_PROGRAM
from gaugeblock_workers.part import rules
from gaugeblock_workers.part.facts import Comparison
from gaugeblock_workers.part.transfer import Header, body_of
from gaugeblock_workers.programs import ScriptJob
from gaugeblock_workers.references import PreparedReferences, bad_reference, geometry_of
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_REFERENCES = "gaugeblock_workers.part.reference"
_ANSWERS = "gaugeblock_workers.part.answer"
_COMPARISONS = "gaugeblock_workers.part.compare"
_COMPARISON = TypeAdapter(Comparison)

_BLANK = "result = cq.Workplane().box(8, 6, 2)"
_DRILLED = f"{_BLANK}.faces('>Z').workplane().center(1, 0).hole(2)"
_TURNED = f"{_DRILLED}.rotate((0, 0, 0), (1, 2, 3), 40)"
_KNOWN = {"kind": "part", "reference": {"code": _DRILLED}}


class PartJob(ScriptJob):
    kind: Literal["part"] = "part"
    reference: str = Field(description="Its digest. A group shares the reference, which travels apart.")
    tolerance: float | None
    align: PartAlignment


class PartJudge(ProgramJudge[PartSubmission, PartJob]):
    job = PartJob
    scorers = (rules.SCORER,)
    known_answers = (
        KnownAnswer({**_KNOWN, "completion": _TURNED, "align": "rigid"}, 1),
        KnownAnswer({"kind": "part", "completion": BALL_PROGRAM, "reference": BALL}, 1),
        KnownAnswer(
            {**_KNOWN, "completion": _BLANK}, None, ["hole ⌀2 through at (1, 0) along Z", "through_holes"]
        ),
    )

    def __init__(self, events: Counter[str]) -> None:
        super().__init__(events)
        self._references = PreparedReferences(events)

    @classmethod
    def job_for(cls, submission: PartSubmission, limits: Limits) -> PartJob:
        assert isinstance(submission.reference, Reference), "names are looked up on the way in"
        choices = submission.model_dump(include={"align", "tolerance", "variable", "language"})
        job = PartJob(reference=submission.reference.digest, limits=limits, **choices)
        job.take_program(submission.completion, submission.extraction)
        return job

    def score(self, job: PartJob, fetch: Fetch, jail: Jail) -> Result:
        # First, so that whether a reference is refused never depends on the answer.
        key = job.reference, job.tolerance, job.variable, job.language, job.limits
        reference = self._references.get(key, lambda: _prepare(fetch(job.reference), job, jail))
        if isinstance(reference, str):
            return bad_reference("part", reference)
        try:
            return _compare(job, reference, jail)
        except NotBuilt as failure:
            return rules.not_built(failure)


def _prepare(reference: Reference, job: PartJob, jail: Jail) -> bytes:
    if reference.form == "stl":
        raise NotBuilt("no_solid", "an STL has no faces to compare: give STEP or code, or use the shape kind")
    data = geometry_of(reference, job.variable, job.limits, jail, job.language)
    options = {"form": reference.form, "tolerance": job.tolerance}
    return _model(functools.partial(jail.transform, data, job.limits, _REFERENCES, **options))


def _compare(job: PartJob, reference: bytes, jail: Jail) -> Result:
    brep, fineness = job.build(jail), Header.of(reference).fineness
    answer = _model(functools.partial(jail.transform, brep, job.limits, _ANSWERS, fineness=fineness))
    if not (header := Header.of(answer)).meshed:
        return with_drawing(rules.unmeshed(), job, Scene(brep))
    wanted = body_of(reference)
    options = {"split": len(wanted), "align": job.align}
    found = jail.inspect(wanted + body_of(answer), job.limits, _COMPARISONS, _COMPARISON, **options)
    pose = Pose(found.placement.rotation, found.placement.scale, found.placement.shift)
    scene = Scene(brep, wanted=Wanted(PackedModel(wanted), found.tolerance), pose=pose)
    return with_drawing(rules.judge(found, valid=header.valid), job, scene)


def _model(inspect: Callable[..., bytes]) -> bytes:
    """Fusing is asked apart, since the kernel may hang on it, and the part can be judged without."""
    if not Header.of(model := inspect()).touching:
        return model
    with contextlib.suppress(NotBuilt):
        return inspect(fuse=True)
    return inspect(fuse=False)
