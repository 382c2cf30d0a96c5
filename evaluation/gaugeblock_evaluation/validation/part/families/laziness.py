"""Laziness does not pay: shapes that take only the part's bounding box to make."""

from collections.abc import Iterator

from gaugeblock_evaluation.validation.part.claims import Alignment, Claim, Variant
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.programs import program

_BLOCK = (
    "box = part.BoundingBox()",
    "part = cq.Solid.makeBox(box.xlen, box.ylen, box.zlen, (box.xmin, box.ymin, box.zmin))",
)
_BLOCK_ALIGNMENTS: tuple[Alignment, ...] = ("none", "rigid", "similar")

# Sizes and places are shares of the bounding box, from its centre.
_TOOLS = """
def at(x, y, z):
    return box.center + cq.Vector(x * box.xlen, y * box.ylen, z * box.zlen)

def brick(size, place):
    return cq.Workplane(origin=at(*place)).box(*(at(*size) - box.center).toTuple()).val()

def rod(x, y):
    return cq.Solid.makeCylinder(min(box.xlen, box.ylen) / 14, 2 * box.zlen, at(x, y, -1))

def row(count):
    return [(place + 0.5) / count - 0.5 for place in range(count)]
"""
_BUSY: dict[str, tuple[Alignment, str]] = {
    "perforated block": ("rigid", "part.cut(*(rod(x, y) for x in row(4) for y in row(4)))"),
    "lattice": (
        "none",
        "part.cut(*(brick((0.2, 0.2, 2), (x, y, 0)) for x in row(3) for y in row(3)))"
        ".cut(*(brick((2, 0.25, 0.25), (0, y, z)) for y in row(2) for z in row(2)))",
    ),
    "stacked sheets": (
        "similar",
        "cq.Compound.makeCompound([brick((1, 1, 0.06), (0, 0, z)) for z in row(8)])",
    ),
    "thin slices": (
        "translate",
        "cq.Compound.makeCompound([brick((0.04, 1, 1), (x, 0, 0)) for x in row(12)])",
    ),
}


def claims(part: Part) -> Iterator[Claim]:
    block = program(part, part.steps(), _BLOCK)
    for align in _BLOCK_ALIGNMENTS:
        yield Claim("bounding block", Variant(part, "the bounding block", block, align=align), "at most 0.3")
    for name, (align, shape) in _BUSY.items():
        text = program(part, part.steps(), [*_BLOCK, _TOOLS, f"part = {shape}"])
        yield Claim(name, Variant(part, name, text, align=align), "at most 0.3")
