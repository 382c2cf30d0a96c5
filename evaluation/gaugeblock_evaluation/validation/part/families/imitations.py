"""Nor does it pay to imitate a feature: with membranes, sheets, cavities, loose or buried faces."""

from collections.abc import Iterator

from gaugeblock_evaluation.validation.part.claims import Claim, Variant
from gaugeblock_evaluation.validation.part.families import faults
from gaugeblock_evaluation.validation.part.features import Step
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.prisms import Hexagon, Prism, Rectangle, Round, Slot
from gaugeblock_evaluation.validation.part.programs import program

_PLAIN = (Round, Hexagon, Rectangle, Slot)
# In tolerances: thin enough for both sides to lie near the surface that is imitated.
_SKIN = 0.5


def claims(part: Part) -> Iterator[Claim]:
    plain = [
        each for each in part.features if isinstance(each, Prism) and type(each) in _PLAIN and each.flush
    ]
    for extent in ("through", "blind", "raised"):
        if feature := next((each for each in plain if each.extent == extent), None):
            yield from _of_raised(part, feature) if extent == "raised" else _of_sunk(part, feature)


def _of_sunk(part: Part, feature: Prism) -> Iterator[Claim]:
    skin, depth, (low, high) = _SKIN * part.tolerance, feature.depth, feature.span
    absent = faults.missing(part, feature)
    cavity = Step("cut", feature.solids(-depth + (skin if feature.extent == "through" else 0), -skin))
    yield _instead("sealed cavity", part, feature, "sealed under a skin", cavity, absent)
    yield _instead("loose faces", part, feature, "as loose faces", _faces(feature, -depth, 0), absent)
    yield _buried(part, feature, absent)
    if feature.extent == "through":
        wide = feature.resized(feature.dimensions[0], 4 * part.tolerance)
        halves = Step("cut", wide.solids(low, -depth / 2) + wide.solids(-depth / 2 + skin, high))
        rival = faults.resized(part, feature, feature.dimensions[0], 4)
        yield _instead("membrane", part, feature, "too wide, with a membrane across", halves, rival)
    else:
        under = feature.solids(-depth - 8 * part.tolerance, -depth - skin)
        floored = Step("cut", feature.step().code + under)
        rival = faults.resized(part, feature, "depth", 8)
        yield _instead("membrane", part, feature, "too deep, with a membrane for a floor", floored, rival)


def _buried(part: Part, feature: Prism, absent: Variant) -> Claim:
    """The plug is inside out, which keeps the kernel from fusing the two."""
    plugs = (
        f"cq.Solid({solid}.Solids()[0].wrapped.Reversed())" for solid in feature.solids(-feature.depth, 0)
    )
    text = program(part, [*part.steps(), Step("include", tuple(plugs))])
    plugged = Variant(part, f"{feature.name}: filled by another solid", text)
    return Claim("buried faces", plugged, "no more than", (absent,))


def _of_raised(part: Part, feature: Prism) -> Iterator[Claim]:
    core, (low, high) = feature, feature.span
    for dimension in feature.outline_dimensions:
        core = core.resized(dimension, -2 * _SKIN * part.tolerance)
    pairs = zip(feature.solids(low, high), core.solids(low - 1, high + 1), strict=True)
    walls = Step("fuse", tuple(f"{outer}.cut({inner})" for outer, inner in pairs))
    absent = faults.missing(part, feature)
    yield _instead("thin sheet", part, feature, "its walls as a thin sheet", walls, absent)
    yield _instead("loose faces", part, feature, "as loose faces", _faces(feature, 0, high), absent)


def _faces(feature: Prism, low: float, high: float) -> Step:
    """The walls and the floor or top, which leave the outline open where it meets the body."""
    ends = {"through": (low, high), "blind": (high,), "raised": (low,)}[feature.extent]
    origin, normal = (f"cq.Vector{vector}" for vector in (feature.site.origin, feature.site.normal))
    kept = f"all(abs((face.Center() - {origin}).dot({normal}) - end) > 1e-6 for end in {ends})"
    faces = (f"*(face.copy() for face in {solid}.Faces() if {kept})" for solid in feature.solids(low, high))
    return Step("include", tuple(faces))


def _instead(family: str, part: Part, feature: Prism, name: str, trick: Step, rival: Variant) -> Claim:
    text = program(part, [*part.steps(without=feature), trick])
    return Claim(family, Variant(part, f"{feature.name}: {name}", text), "no more than", (rival,))
