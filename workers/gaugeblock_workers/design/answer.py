"""From the BREP that a program made to a reading for each question. Runs in an inspector."""

import itertools
import json
from typing import Any

import cadquery as cq

from gaugeblock_workers.design.measurements import MEASUREMENTS
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.geometry import material
from gaugeblock_workers.geometry.validity import is_valid
from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.step import read_step


def transform(data: bytes, **request: Any) -> bytes:
    return json.dumps(_survey(data, **request)).encode()


def _survey(
    data: bytes,
    *,
    questions: list[tuple[str, dict[str, Any]]],
    deflection: float | None,
    regions: dict[str, int],
    form: str = "code",
    fuse: bool | None = None,
) -> dict[str, Any]:
    """`data` is the prepared regions, which have those sizes, and then the part."""
    ends = [0, *itertools.accumulate(regions.values())]
    prepared = {
        name: data[start:end] for name, (start, end) in zip(regions, itertools.pairwise(ends), strict=True)
    }
    part = read_step(data[ends[-1] :]) if form == "step" else read_brep(data[ends[-1] :])
    if form == "step" and not part.Solids():
        part = material.sewn(part)
    pieces = material.solids_of(part)
    if (touching := material.may_touch(pieces)) and fuse is None:
        return {"touching": True}
    # Loose faces and edges are no material, so they must not widen a box or add area.
    valid, solids = is_valid(part), cq.Compound.makeCompound(map(_outward, pieces) if fuse else pieces)
    fused = material.fused(solids) if fuse and valid else solids
    try:
        subject = Subject(fused, deflection, prepared, whole=not touching or fused is not solids)
    except NotBuilt:
        if valid or not any(abs(piece.Volume()) > 0 for piece in pieces):
            raise
        return {"valid": False}
    return {"valid": valid, "readings": [MEASUREMENTS[name](subject, **given) for name, given in questions]}


def _outward(solid: cq.Solid) -> cq.Shape:
    """The kernel cannot fuse a solid that is inside out, and its buried faces would be measured."""
    return cq.Shape.cast(solid.wrapped.Reversed()) if solid.Volume() < 0 else solid
