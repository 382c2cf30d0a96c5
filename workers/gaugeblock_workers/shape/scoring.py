"""From a shape job to its verdict."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable

from cachetools import LRUCache
from pydantic import TypeAdapter

from gaugeblock.limits import KIB, MIB
from gaugeblock.references import Reference
from gaugeblock.replies import extract_code
from gaugeblock.results import WORST_CHAMFER, Result
from gaugeblock_workers.jobs import ShapeJob
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail
from gaugeblock_workers.shape import rules
from gaugeblock_workers.shape.facts import Comparison

_KEPT_BYTES = 32 * MIB
_REFERENCES = "gaugeblock_workers.shape.reference"
_ANSWERS = "gaugeblock_workers.shape.answer"
_COMPARISONS = "gaugeblock_workers.shape.compare"
_COMPARISON = TypeAdapter(Comparison)


class ShapeScorer:
    """Keeps each recent reference's mesh, or the reason that it has none."""

    def __init__(self, events: Counter[str]) -> None:
        self._events = events
        self._prepared = LRUCache[object, bytes | str](_KEPT_BYTES, lambda kept: len(kept) + KIB)

    def score(self, job: ShapeJob, fetch: Callable[[str], Reference], jail: Jail) -> Result:
        """`fetch` finds a reference by its digest, and is called only for one that is new to this slot."""
        # First, so that whether a reference is refused never depends on the answer.
        if (key := (job.reference, job.variable, job.limits)) not in self._prepared:
            self._prepared[key] = _prepare(fetch(job.reference), job, jail)
            self._events["references"] += 1
        if isinstance(reference := self._prepared[key], str):
            return rules.bad_reference(reference)
        if job.failure:
            return rules.not_built(NotBuilt(*job.failure))
        try:
            return _compare(job, reference, jail)
        except NotBuilt as failure:
            return rules.not_built(failure)


def _prepare(reference: Reference, job: ShapeJob, jail: Jail) -> bytes | str:
    try:
        if reference.code is None:
            data = reference.content()
        else:
            dialects = {"variable": job.variable, "insist": False}
            data = jail.build(extract_code(reference.code).code, job.limits, dialects=dialects)
        return _mesh(functools.partial(jail.transform, data, job.limits, _REFERENCES, form=reference.form))
    except NotBuilt as failure:
        return failure.detail


def _compare(job: ShapeJob, reference: bytes, jail: Jail) -> Result:
    brep = jail.build(job.program, job.limits, dialects={"variable": job.variable})
    inspect = functools.partial(jail.transform, brep, job.limits, _ANSWERS)
    options = {"split": len(reference), "align": job.align, "worst_chamfer": WORST_CHAMFER}
    found = jail.inspect(reference + _mesh(inspect), job.limits, _COMPARISONS, _COMPARISON, **options)
    valid = False
    with contextlib.suppress(NotBuilt):  # asked apart, since it must not cost the part its reward
        valid = inspect(validity=True) == b"\1"
    return rules.judge(found, job.threshold, valid=valid)


def _mesh(inspect: Callable[..., bytes]) -> bytes:
    """Polishing is asked apart, since the kernel may hang on it, and a rough mesh is nearly right."""
    mesh = inspect()
    if mesh.startswith(b"\1"):
        with contextlib.suppress(NotBuilt):
            return inspect(polish=True)
    return mesh
