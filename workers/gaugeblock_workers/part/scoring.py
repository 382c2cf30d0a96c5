"""From a part job to its verdict."""

import contextlib
import dataclasses
import functools
from collections import Counter
from collections.abc import Callable
from typing import Literal, get_args

from pydantic import Field, TypeAdapter

from gaugeblock.kinds.part.submission import PartAlignment, PartSubmission
from gaugeblock.kinds.referenced import misplacement_in_words
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock_workers.drawing.drafting import with_drawing
from gaugeblock_workers.drawing.scene import PackedModel, Pose, Scene, Wanted
from gaugeblock_workers.explanations import Explanation, with_explanation
from gaugeblock_workers.judges import Fetch, KnownAnswer, ProgramJudge
from gaugeblock_workers.known_ball import BALL, BALL_PROGRAM
from gaugeblock_workers.part import rules
from gaugeblock_workers.part.facts import Comparison
from gaugeblock_workers.part.transfer import Header, body_of
from gaugeblock_workers.programs import ScriptJob
from gaugeblock_workers.references import PreparedReferences, bad_reference, geometry_of
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.shape.diagnosis import find_misplacement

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
            return _judge(job, reference, job.build(jail), jail)
        except NotBuilt as failure:
            return rules.not_built(failure)


class PartTrials:
    """For another kind to ask whether its answer would pass as a part."""

    def __init__(self) -> None:
        # Apart from the judge's own, since a trial has less time, and may refuse a sound reference.
        self._references = PreparedReferences(Counter())

    def passes(
        self, given: ScriptJob, fetch: Fetch, brep: bytes, limits: Limits, jail: Jail, align: str
    ) -> bool:
        """Raises NotBuilt."""
        shared = given.model_dump(exclude={"kind", "program", "failure", "drawing"})
        job = PartJob.model_validate(shared | {"tolerance": None, "align": align, "limits": limits})
        key = job.model_dump_json(exclude={"align"})
        reference = self._references.get(key, lambda: _prepare(fetch(job.reference), job, jail))
        return isinstance(reference, bytes) and _judge(job, reference, brep, jail).outcome == "pass"


def _prepare(reference: Reference, job: PartJob, jail: Jail) -> bytes:
    if reference.form == "stl":
        raise NotBuilt("no_solid", "an STL has no faces to compare: give STEP or code, or use the shape kind")
    data = geometry_of(reference, job.variable, job.limits, jail, job.language)
    options = {"form": reference.form, "tolerance": job.tolerance}
    return _model(functools.partial(jail.transform, data, job.limits, _REFERENCES, **options))


def _judge(job: PartJob, reference: bytes, brep: bytes, jail: Jail) -> Result:
    fineness = Header.of(reference).fineness
    answer = _model(functools.partial(jail.transform, brep, job.limits, _ANSWERS, fineness=fineness))
    if not (header := Header.of(answer)).meshed:
        return with_drawing(rules.unmeshed(), job, Scene(brep))
    wanted, given = body_of(reference), body_of(answer)
    found = _compare(wanted, given, job.align, job.limits, jail)
    pose = Pose(found.placement.rotation, found.placement.scale, found.placement.shift)
    scene = Scene(brep, wanted=Wanted(PackedModel(wanted), found.tolerance), pose=pose)
    verdict = with_drawing(rules.judge(found, valid=header.valid), job, scene)
    if verdict.outcome != "partial" or job.align == "similar" or not found.may_be_misplaced:
        return verdict
    return with_explanation(
        verdict, functools.partial(_explain, verdict, found.iou, wanted, given, job.align)
    )


def _compare(wanted: bytes, given: bytes, align: str, limits: Limits, jail: Jail) -> Comparison:
    return jail.inspect(wanted + given, limits, _COMPARISONS, _COMPARISON, split=len(wanted), align=align)


def _explain(
    verdict: Result, iou: float, wanted: bytes, given: bytes, align: str, limits: Limits, jail: Jail
) -> Explanation | None:
    """A part is called right only once it has passed under the alignment that is suggested."""
    found, alignments = (
        find_misplacement(wanted, given, iou, limits, jail, as_models=True),
        get_args(PartAlignment),
    )
    if not found or alignments.index(needed := found.least_alignment) <= alignments.index(align):
        return None
    if rules.judge(_compare(wanted, given, needed, limits, jail), valid=True).outcome != "pass":
        return None
    misplacement = dataclasses.asdict(found) | {"fix": {"align": needed}}
    measured = {**(verdict.measured or {}), "misplacement": misplacement}
    return Explanation(found.faults[0], f"{misplacement_in_words(misplacement)}; {verdict.detail}", measured)


def _model(inspect: Callable[..., bytes]) -> bytes:
    """Fusing is asked apart, since the kernel may hang on it, and the part can be judged without."""
    if not Header.of(model := inspect()).touching:
        return model
    with contextlib.suppress(NotBuilt):
        return inspect(fuse=True)
    return inspect(fuse=False)
