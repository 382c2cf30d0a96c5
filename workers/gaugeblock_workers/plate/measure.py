"""From a shape to its facts. Runs in the inspector."""

from typing import Any

import cadquery as cq
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopExp import TopExp_Explorer

from gaugeblock_workers.plate import bores, form
from gaugeblock_workers.plate.facts import Box, Facts, Point
from gaugeblock_workers.plate.surfaces import bounds, faces_of
from gaugeblock_workers.sandbox.faults import NotBuilt

_BELONGS_IN = (
    (Kind.TopAbs_SHELL, Kind.TopAbs_SOLID),
    (Kind.TopAbs_FACE, Kind.TopAbs_SHELL),
    (Kind.TopAbs_EDGE, Kind.TopAbs_FACE),
    (Kind.TopAbs_VERTEX, Kind.TopAbs_EDGE),
)


def measure(shape: cq.Shape, *, exact: bool) -> Facts:
    """`exact` is scorer 0.5.0's way: nothing is rounded, and the form is checked."""
    if not (solids := _count(shape, Kind.TopAbs_SOLID)):
        raise NotBuilt("no_solid", f"`result` holds no solid, only a {shape.ShapeType()}")
    if not (volume := shape.Volume()) > 0:
        raise NotBuilt("no_solid", f"the part's volume is {volume:g}")
    box, valid = bounds(shape), shape.isValid()
    shells = _count(shape, Kind.TopAbs_SHELL)
    loose_items = sum(_count(shape, kind, outside) for kind, outside in _BELONGS_IN)
    sound = valid and solids == shells == 1 and not loose_items
    reported = box if exact else Box(_rounded(box.low), _rounded(box.high), _rounded(box.size))

    faces, material = faces_of(shape), bores.Material(shape)
    found = bores.find_bores(faces, material, box, exact=exact)
    holes = [bore for bore in found if bore.coverage >= bores.HOLE_COVERAGE]
    blocked = (
        hole
        for hole in holes
        if not (
            (sound and bores.plainly_open(hole, faces, material, box)) or bores.rod_passes(hole, shape, box)
        )
    )
    return Facts(
        box=reported,
        volume=volume if exact else round(volume, 4),
        solids=solids,
        shells=shells,
        loose_items=loose_items,
        valid=valid,
        holes=holes,
        partial_bores=[
            bore for bore in found if bores.PARTIAL_COVERAGE <= bore.coverage < bores.HOLE_COVERAGE
        ],
        side_bores=bores.count_side_bores(faces),
        other_feature=form.other_feature(shape, faces, holes, box, volume, sound=sound) if exact else None,
        blocked_hole=next(blocked, None) if all(hole.spans(reported) for hole in holes) else None,
    )


def _count(shape: cq.Shape, kind: Any, outside: Any = Kind.TopAbs_SHAPE) -> int:
    """Occurrences, so the same solid twice counts 2."""
    explorer, count = TopExp_Explorer(shape.wrapped, kind, outside), 0
    while explorer.More():
        count += 1
        explorer.Next()
    return count


def _rounded(point: Point) -> Point:
    return round(point[0], 4), round(point[1], 4), round(point[2], 4)
