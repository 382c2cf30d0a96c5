"""From a shape job to its verdict."""

import base64
import contextlib
import functools
import math
from collections import Counter
from collections.abc import Callable
from typing import Literal

from pydantic import Field, TypeAdapter

from gaugeblock.kinds.referenced import RIGHT_SHAPE
from gaugeblock.kinds.shape.feedback import WORST_CHAMFER
from gaugeblock.kinds.shape.submission import Alignment, ShapeSubmission
from gaugeblock.references import Reference
from gaugeblock.results import Result
from gaugeblock_workers.drawing.drafting import with_drawing
from gaugeblock_workers.drawing.scene import PackedMesh, Pose, Scene, Wanted
from gaugeblock_workers.explanations import Explanation, with_explanation, with_rejection
from gaugeblock_workers.judges import Fetch, KnownAnswer, ProgramJudge
from gaugeblock_workers.known_ball import BALL, BALL_PROGRAM
from gaugeblock_workers.part.scoring import PartTrials
from gaugeblock_workers.programs import ScriptJob
from gaugeblock_workers.references import PreparedReferences, geometry_of
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.shape import rules
from gaugeblock_workers.shape.diagnosis import find_misplacement, with_part_fix
from gaugeblock_workers.shape.facts import Comparison

_REFERENCES = "gaugeblock_workers.shape.reference"
_ANSWERS = "gaugeblock_workers.shape.answer"
_COMPARISONS = "gaugeblock_workers.shape.compare"
_COMPARISON = TypeAdapter(Comparison)
_DRAWN_TOLERANCE = 0.0015  # of the diagonal, and just over what meshing a reference may blur


class ShapeJob(ScriptJob):
    kind: Literal["shape"] = "shape"
    reference: str = Field(description="Its digest. A group shares the reference, which travels apart.")
    align: Alignment
    threshold: float


def _corner_of_the_cube() -> dict[str, str]:
    """The tetrahedron that holds a sixth of the unit cube, as an STL with one triangle flipped."""
    o, x, y, z = (f"vertex {point}\n" for point in ("0 0 0", "1 0 0", "0 1 0", "0 0 1"))
    loops = (o + y + x, o + x + z, o + z + y, z + y + x)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return {"stl": base64.b64encode(f"solid corner\n{facets}endsolid corner\n".encode()).decode()}


def _known(reference: dict[str, str], iou: float) -> KnownAnswer:
    cube = "result = cq.Solid.makeBox(1, 1, 1)"
    return KnownAnswer({"kind": "shape", "completion": cube, "reference": reference}, iou, ["iou"])


class ShapeJudge(ProgramJudge[ShapeSubmission, ShapeJob]):
    job = ShapeJob
    scorers = (rules.SCORER,)
    known_answers = (
        _known({"code": "result = cq.Solid.makeBox(1, 1, 2)"}, 1 / 2),
        _known(_corner_of_the_cube(), 1 / 6),
        KnownAnswer({"kind": "shape", "completion": BALL_PROGRAM, "reference": BALL}, 1),
    )

    def __init__(self, events: Counter[str]) -> None:
        super().__init__(events)
        self._references = PreparedReferences(events)
        self._as_part = PartTrials()

    @classmethod
    def job_for(cls, submission: ShapeSubmission, limits: Limits) -> ShapeJob:
        assert isinstance(submission.reference, Reference), "names are looked up on the way in"
        choices = submission.model_dump(include={"align", "threshold", "variable", "language"})
        job = ShapeJob(reference=submission.reference.digest, limits=limits, **choices)
        job.take_program(submission.completion, submission.extraction)
        return job

    def score(self, job: ShapeJob, fetch: Fetch, jail: Jail) -> Result:
        # First, so that whether a reference is refused never depends on the answer.
        key = job.reference, job.variable, job.language, job.limits
        reference = self._references.get(key, lambda: _prepare(fetch(job.reference), job, jail))
        if isinstance(reference, str):
            return rules.bad_reference(reference)
        brep = None
        try:
            brep = job.build(jail)
            return _compare(
                job, reference, brep, jail, functools.partial(self._as_part.passes, job, fetch, brep)
            )
        except NotBuilt as failure:
            return with_rejection(rules.not_built(failure), brep)


def _prepare(reference: Reference, job: ShapeJob, jail: Jail) -> bytes:
    data = geometry_of(reference, job.variable, job.limits, jail, job.language)
    return _mesh(functools.partial(jail.transform, data, job.limits, _REFERENCES, form=reference.form))


def _compare(
    job: ShapeJob,
    reference: bytes,
    brep: bytes,
    jail: Jail,
    passes_as_part: Callable[[Limits, Jail, str], bool],
) -> Result:
    inspect = functools.partial(jail.transform, brep, job.limits, _ANSWERS)
    options = {"split": len(reference), "align": job.align, "worst_chamfer": WORST_CHAMFER}
    answer = _mesh(inspect)
    found = jail.inspect(reference + answer, job.limits, _COMPARISONS, _COMPARISON, **options)
    valid = False
    with contextlib.suppress(NotBuilt):  # asked apart, since it must not cost the part its reward
        valid = inspect(validity=True) == b"\1"
    wanted = Wanted(PackedMesh(reference), _DRAWN_TOLERANCE * math.hypot(*found.reference.size))
    scene = Scene(brep, wanted=wanted, pose=_into_box(found) if job.align == "unit-box" else None)
    verdict = with_drawing(rules.judge(found, job.threshold, valid=valid), job, scene)

    def explain(limits: Limits, jail: Jail) -> Explanation | None:
        if not (misplaced := find_misplacement(reference, answer, found.iou, limits, jail)):
            return None
        misplaced = with_part_fix(misplaced, functools.partial(passes_as_part, limits, jail))
        told = rules.judge(found, job.threshold, valid=valid, misplacement=misplaced)
        return Explanation(told.cause, told.detail, told.measured)

    # Whatever the threshold, since a report may judge the stored result by another.
    may_be_misplaced = found.iou < RIGHT_SHAPE and found.topology_matches
    return with_explanation(verdict, explain) if may_be_misplaced else verdict


def _into_box(found: Comparison) -> Pose:
    """What gives the answer its reference's centre and longest side."""
    given, wanted = found.answer, found.reference
    scale = max(wanted.size) / max(given.size)
    shift = [
        wanted.low[axis] + wanted.size[axis] / 2 - scale * (given.low[axis] + given.size[axis] / 2)
        for axis in range(3)
    ]
    return Pose(scale=scale, shift=shift)


def _mesh(inspect: Callable[..., bytes]) -> bytes:
    """Polishing is asked apart, since the kernel may hang on it, and a rough mesh is nearly right."""
    mesh = inspect()
    if mesh.startswith(b"\1"):
        with contextlib.suppress(NotBuilt):
            return inspect(polish=True)
    return mesh
