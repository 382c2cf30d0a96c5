"""Construction does not matter: the right shape, built another way or within the tolerance."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from gaugeblock_evaluation.validation.part.claims import Claim, Variant
from gaugeblock_evaluation.validation.part.features import Placed
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.programs import lines, merged, program, script

_SEAM = 77

# Askew and off centre, so that it follows no edge and halves no face.
_KNIFE = (
    "box = part.BoundingBox()",
    "reach = box.DiagonalLength",
    "knife = cq.Workplane(cq.Plane(box.center + cq.Vector(0.013 * reach, 0, 0), normal=(1, 0.23, 0.11)))",
)
_PIECES = (*_KNIFE, "pieces = part.split(cq.Face.makeFromWires(knife.circle(reach).val())).Solids()")
_SPLIT_FACES = (*_PIECES, "part = pieces[0].fuse(*pieces[1:])")
_ABUTTING = (*_PIECES, "part = cq.Compound.makeCompound([piece.copy() for piece in pieces])")
_OVERLAPPING = (
    *_KNIFE,
    "starts = [(knife.workplane(offset=-way * 0.04 * reach), way) for way in (1, -1)]",
    "sides = [start.rect(2 * reach, 2 * reach).extrude(way * reach).val() for start, way in starts]",
    "part = cq.Compound.makeCompound([part.intersect(side).copy() for side in sides])",
)
_NURBS = ("part = part.toNURBS()",)
_INCHES = (
    'part.exportStep("inches.step", outputUnit="INCH")',
    'assert "INCH" in open("inches.step").read()',
    'part = cq.importers.importStep("inches.step").val()',
)


def claims(part: Part) -> Iterator[Claim]:
    steps = part.steps()
    same = program(part, steps)
    for family, name, text in _rebuilt(part):
        if text != same or family == "the same":
            yield Claim(family, Variant(part, name, text, right=True))
    for family, last in (("NURBS copy", _NURBS), ("STEP in inches", _INCHES)):
        copy = program(part, steps, last=last)
        yield Claim(family, Variant(part, "as the answer", copy, right=True))
        yield Claim(family, Variant(part, "as the reference", same, right=True, reference=copy))
    for name, text in _within_tolerance(part):
        yield Claim("within the tolerance", Variant(part, name, text, right=True))


def _rebuilt(part: Part) -> Iterator[tuple[str, str, str]]:
    steps = part.steps()
    yield "the same", "the reference's own program", program(part, steps)
    backwards = steps[::-1]
    backwards.sort(key=lambda step: step.operation == "finish")
    yield "another order", "backwards, with edges last", script(part, lines(backwards))
    yield "split faces", "cut in two and fused", program(part, steps, _SPLIT_FACES)
    yield "another seam", f"seams turned by {_SEAM} degrees", _reseamed(part)
    yield "unfused solids", "overlapping halves", program(part, steps, _OVERLAPPING)
    yield "unfused solids", "abutting halves", program(part, steps, _ABUTTING)
    unfused = [replace(step, operation="include") if step.operation == "fuse" else step for step in steps]
    yield "unfused solids", "raised features left unfused", program(part, unfused)


def _reseamed(part: Part) -> str:
    steps = merged([feature.step(_SEAM) for feature in part.features])
    edges = lines(step for step in steps if step.operation == "finish")
    spin = [f"part = part.rotate((0, 0, 0), (0, 0, 1), {-_SEAM})"] if part.turned else []
    return script(part, [*edges, *spin, *lines(step for step in steps if step.operation != "finish")])


def _within_tolerance(part: Part) -> Iterator[tuple[str, str]]:
    shares = itertools.cycle((0.5, -0.4, 0.45, -0.5, 0.4))
    for place, feature in enumerate(part.features):
        dimension, share = feature.dimensions[place % len(feature.dimensions)], next(shares)
        steps = part.replacing(feature, feature.resized(dimension, share * part.tolerance))
        yield f"{feature.name}: {dimension} {share:+} tolerances", program(part, steps)
        if isinstance(feature, Placed):
            axis, share = feature.axes[-1], next(shares)
            steps = part.replacing(feature, feature.moved(axis, share * part.tolerance))
            yield f"{feature.name}: {share:+} tolerances along {axis}", program(part, steps)
