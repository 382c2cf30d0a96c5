"""Answers to requirements that take no thought. If one passes, the requirements leak."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gaugeblock.kinds.design.checks.holes import Holes
from gaugeblock.kinds.design.checks.size import Size
from gaugeblock.kinds.design.checks.wall import Wall
from gaugeblock.kinds.design.regions import Region
from gaugeblock.kinds.design.submission import region_of
from gaugeblock.kinds.design.values import Quantity, Range
from gaugeblock.limits import KIB
from gaugeblock.references import Reference
from gaugeblock.requirements import Requirement

Vector: TypeAlias = Sequence[float]
_USUAL_SIDE, _MOST_EMBEDDED = 20.0, 512 * KIB
_START = """import cadquery as cq
def block(low, high): return cq.Solid.makeBox(*(b - a for a, b in zip(low, high)), low)
def rod(start, end, d):
    way = cq.Vector(end) - cq.Vector(start)
    return cq.Solid.makeCylinder(d / 2, way.Length, start, way)
def from_step(text):
    with open("region.step", "w", encoding="utf-8") as file: file.write(text)
    return cq.Compound.makeCompound(cq.importers.importStep("region.step").solids().vals())
def from_code(text):
    exec(text, names := {"cq": cq, "show_object": lambda *_, **__: None})
    made = [each for each in names.values() if isinstance(each, (cq.Workplane, cq.Shape))]
    found = names.get("result") or made[-1]
    return found.findSolid() if isinstance(found, cq.Workplane) else found
"""


class LazyAnswer(NamedTuple):
    name: str
    program: str


class _Bounds(NamedTuple):
    low: Vector
    high: Vector

    @classmethod
    def around(cls, centre: Vector, size: Vector) -> "_Bounds":
        return cls(
            *(
                tuple(round(at + way * side / 2, 6) for at, side in zip(centre, size, strict=True))
                for way in (-1, 1)
            )
        )

    @property
    def centre(self) -> list[float]:
        return [(low + high) / 2 for low, high in zip(*self, strict=True)]

    @property
    def size(self) -> list[float]:
        return [high - low for low, high in zip(*self, strict=True)]

    @property
    def solid(self) -> str:
        return f"block({tuple(self.low)}, {tuple(self.high)})"


def lazy_answers(requirements: Sequence[Requirement]) -> list[LazyAnswer]:
    """Several under each name, since the requirements may leave the block's size and place open."""
    wall = max((each.min for each in requirements if isinstance(each, Wall)), default=1.0)
    keep_outs = list(filter(None, map(_solid, _regions(requirements, "keep_out"))))
    answers = []
    for block in _blocks(requirements):
        drills = list(_drills(requirements, block))
        parts = {"speck": _Bounds.around(block.centre, [0.1] * 3).solid, "bounding block": block.solid}
        if min(block.size) > 2 * wall:
            cavity = _Bounds.around(block.centre, [side - 2 * wall for side in block.size])
            parts["hollow shell"] = f"{block.solid}.cut({cavity.solid})"
        if keep_outs:
            parts["block less keep-outs"] = _less(block, keep_outs)
        if drills:
            parts["block less keep-outs, drilled"] = _less(block, keep_outs + drills)
        answers += [LazyAnswer(name, f"{_START}result = {part}\n") for name, part in parts.items()]
    return list(dict.fromkeys(answers))


def _less(block: _Bounds, tools: list[str]) -> str:
    return f"{block.solid}.cut({', '.join(tools)})"


def _blocks(requirements: Sequence[Requirement]) -> Iterator[_Bounds]:
    """Inside each envelope, around what must be there, and at the origin in the three usual ways."""
    envelopes = [_bounds(each) for each in _regions(requirements, "inside") if isinstance(each, Region)]
    needed = [_bounds(each) for each in _regions(requirements, "filled") if isinstance(each, Region)]
    needed += [
        _Bounds.around(place, [3 * _ends(each.diameter)[0] or 1] * 3)
        for each in requirements
        if isinstance(each, Holes)
        for place in each.at
    ]
    if needed:
        lows, highs = zip(*needed, strict=True)
        envelopes.append(_Bounds([*map(min, zip(*lows, strict=True))], [*map(max, zip(*highs, strict=True))]))
    stated = next((each for each in requirements if isinstance(each, Size)), None)
    sides = (stated.sorted or (stated.x, stated.y, stated.z)) if stated else (None,) * 3
    for envelope in envelopes or [_Bounds.around((0, 0, 0), [_USUAL_SIDE] * 3)]:
        for end in (0, 1):
            size = [
                own if side is None else _ends(side)[end] or min(own, _ends(side)[1] or own)
                for side, own in zip(sides, envelope.size, strict=True)
            ]
            size = [
                max(side, _ends(asked)[0]) if asked else side for side, asked in zip(size, sides, strict=True)
            ]
            x, y, _ = envelope.centre
            centres = [envelope.centre, (x, y, envelope.low[2] + size[2] / 2)]
            centres += [(0, 0, 0), (0, 0, size[2] / 2), [side / 2 for side in size]] * bool(stated)
            yield from (_Bounds.around(centre, size) for centre in centres)


def _ends(quantity: Quantity) -> tuple[float, float]:
    """0 for an end that is open."""
    return (
        (max(quantity.min or 0, 0), quantity.max or 0)
        if isinstance(quantity, Range)
        else (quantity, quantity)
    )


def _regions(requirements: Sequence[Requirement], check: str) -> list[object]:
    return [region_of(each) for each in requirements if each.check == check]


def _bounds(region: Region) -> _Bounds:
    if not (rod := region.cylinder):
        assert region.box
        return _Bounds(region.box.low, region.box.high)
    spans, length = [b - a for a, b in zip(rod.start, rod.end, strict=True)], math.dist(rod.start, rod.end)
    size = [abs(span) + rod.diameter * max(1 - (span / length) ** 2, 0) ** 0.5 for span in spans]
    return _Bounds.around(_Bounds(rod.start, rod.end).centre, size)


def _solid(region: object) -> str | None:
    """None for what a program cannot hold: a mesh, or a large file."""
    if isinstance(region, Region):
        rod = region.cylinder
        return f"rod({rod.start}, {rod.end}, {rod.diameter})" if rod else _bounds(region).solid
    assert isinstance(region, Reference)
    text = region.text.removeprefix("\ufeff")
    return f"from_{region.form}({text!a})" if region.form != "stl" and len(text) < _MOST_EMBEDDED else None


def _drills(requirements: Sequence[Requirement], block: _Bounds) -> Iterator[str]:
    for each in requirements:
        if isinstance(each, Holes) and each.through is not False:
            axis = each.axis or (0, 0, 1)
            for place in each.at:
                reach = (math.dist(place, block.centre) + math.hypot(*block.size)) / math.hypot(*axis)
                start, end = (
                    tuple(p + way * reach * a for p, a in zip(place, axis, strict=True)) for way in (-1, 1)
                )
                yield f"rod({start}, {end}, {next(filter(None, _ends(each.diameter)), 1)})"
