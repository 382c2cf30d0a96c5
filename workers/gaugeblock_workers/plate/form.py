"""Whether a part is a drilled box and nothing else. Judged against its own box and holes, never the spec."""

import itertools
import math

import cadquery as cq
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.ShapeFix import ShapeFix_ShapeTolerance

from gaugeblock_workers.kernel.errors import raise_unless_geometric
from gaugeblock_workers.plate.facts import Bore, Box
from gaugeblock_workers.plate.surfaces import Cylinder, Face, Plane, bounds

_TOLERANCE = 1e-7
_BAND = 0.005
_RESIDUAL_MM3 = 0.001


def other_feature(
    shape: cq.Shape, faces: list[Face], holes: list[Bore], box: Box, volume: float, *, sound: bool
) -> str | None:
    """The first sign of anything more, or None. `sound` says that the shape is one clean solid."""
    try:
        if min(box.size) <= 2 * _BAND:
            return "the part is too thin for its form to be checked"
        if stray := next((face for face in faces if not _belongs(face, holes, box)), None):
            extent = bounds(stray.shape)
            centre = ", ".join(f"{(a + b) / 2 + 0:.4g}" for a, b in zip(extent.low, extent.high, strict=True))
            return f"the face around ({centre}) is neither a side of the plate nor the wall of a hole"
        if not _edges_are_exact(shape):
            return "an edge strays from the faces that it joins"
        if sound and _plainly_ideal(holes, box, volume):
            return None
        extra = shape.cut(_ideal(holes, box, _BAND)).Volume()
        missing = _ideal(holes, box, -_BAND).cut(shape).Volume()
        if not (extra <= _RESIDUAL_MM3 and missing <= _RESIDUAL_MM3):
            return f"{extra:.4g} mm3 more and {missing:.4g} mm3 less material than a drilled box"
    except Exception as error:
        raise_unless_geometric(error)
        return f"the form cannot be checked: {type(error).__name__}"
    return None


def _belongs(face: Face, holes: list[Bore], box: Box) -> bool:
    if isinstance(face.surface, Plane):
        return face.surface.is_side_of(box, _TOLERANCE)
    if not isinstance(wall := face.surface, Cylinder) or abs(wall.axis[2]) < 0.5:
        return False
    centres = wall.centre_at(box.low[2]), wall.centre_at(box.high[2])
    # A tilted cylinder meets the plate in an ellipse, so both of its semi-axes must match.
    radii = wall.radius, wall.radius / abs(wall.axis[2])
    return any(
        max(math.dist(centre, (hole.x, hole.y)) for centre in centres)
        + max(abs(radius - hole.diameter / 2) for radius in radii)
        <= _TOLERANCE
        for hole in holes
    )


def _edges_are_exact(shape: cq.Shape) -> bool:
    strict = BRepBuilderAPI_Copy(shape.wrapped).Shape()
    ShapeFix_ShapeTolerance().SetTolerance(strict, _TOLERANCE)
    return bool(BRepCheck_Analyzer(strict, True, False, True).IsValid())


def _plainly_ideal(holes: list[Bore], box: Box, volume: float) -> bool:
    """Spares the booleans. Faces that all lie on the box and on separate holes bound few solids, and only
    the drilled box among them has its volume."""
    gap = 4 * _BAND
    inside = all(
        box.low[axis] + gap < centre - hole.diameter / 2 and centre + hole.diameter / 2 < box.high[axis] - gap
        for hole in holes
        for axis, centre in enumerate((hole.x, hole.y))
    )
    apart = all(
        math.dist((a.x, a.y), (b.x, b.y)) > (a.diameter + b.diameter) / 2 + gap
        for a, b in itertools.combinations(holes, 2)
    )
    ideal = math.prod(box.size) - sum(math.pi * hole.diameter**2 / 4 * box.size[2] for hole in holes)
    return inside and apart and abs(volume - ideal) <= _RESIDUAL_MM3 / 10


def _ideal(holes: list[Bore], box: Box, grown: float) -> cq.Shape:
    plate = cq.Solid.makeBox(*(side + 2 * grown for side in box.size), tuple(low - grown for low in box.low))
    drills = [
        cq.Solid.makeCylinder(radius, box.size[2] + 2, (hole.x, hole.y, box.low[2] - 1))
        for hole in holes
        if (radius := hole.diameter / 2 - grown) > 0
    ]
    return plate.cut(*drills) if drills else plate
