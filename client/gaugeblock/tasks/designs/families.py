"""The families of designs. Each makes its requirements and one answer from the same few sizes."""

from collections.abc import Callable, Mapping, Sequence
from math import pi
from typing import NamedTuple

from gaugeblock.tasks.designs.needs import Need, Vector, X, Y, Z, box, filled, holes, inside, keep_out, rod
from gaugeblock.tasks.dice import n


class Design(NamedTuple):
    needs: Sequence[Need]
    """At every level. The first set of holes is the one that `span` moves and `bolt` sizes."""
    code: str
    volume: float
    """Of what the code builds, or a little more."""
    wall: float
    passages: int
    mirror: str
    up: Vector | None
    """A way in which it prints without support."""


class Family(NamedTuple):
    name: str
    purpose: str
    span: str
    """What the size `span` is, in words."""
    ranges: Mapping[str, tuple[float, float]]
    make: Callable[..., Design]


def _drilled(plane: str, places: Sequence[Sequence[float]], diameter: float, reach: float) -> str:
    points = ", ".join(f"({n(*place)})" for place in places)
    tool = (
        f'cq.Workplane("{plane}").pushPoints([{points}]).circle({n(diameter / 2)})'
        f".extrude({n(reach)}, both=True)"
    )
    return f"result = result.cut({tool})\n"


def _square(pitch: float, centre: tuple[float, float] = (0, 0)) -> list[tuple[float, float]]:
    return [(centre[0] + a * pitch / 2, centre[1] + b * pitch / 2) for a in (-1, 1) for b in (-1, 1)]


def _mount(span: float, bolt: float, thickness: float, foot: float, lift: float) -> Design:
    half, boss = span / 2 + bolt + thickness, span - 12
    axis, top = half + thickness + lift, 2 * half + thickness + lift
    bolts, feet = _square(span, (0, axis)), [(-foot + 8, y) for y in (-half + 8, half - 8)]
    needs = [
        holes("motor bolts", bolt, X, [(0, *place) for place in bolts]),
        holes("table bolts", 6.5, Z, [(*place, 0) for place in feet]),
        inside(box((-foot - 5, -half - 8, 0), (14, half + 8, top + 6))),
        keep_out("motor", box((-foot - 5, -half, axis - half), (0, half, top))),
        keep_out("shaft", rod((0, 0, axis), (30, 0, axis), boss)),
        filled("corner", box((-6, -half + 2, 0), (thickness, half - 2, thickness))),
        filled("motor seat", box((0, -4, axis + boss / 2 + 1), (thickness, 4, top - 1))),
    ]
    outline = ", ".join(
        f"({n(*point)})"
        for point in [
            (-foot, 0),
            (thickness, 0),
            (thickness, top),
            (0, top),
            (0, thickness),
            (-foot, thickness),
        ]
    )
    code = f'result = cq.Workplane("XZ").polyline([{outline}]).close().extrude({n(half)}, both=True)\n'
    code += (
        _drilled("YZ", bolts, bolt, 10)
        + _drilled("YZ", [(0, axis)], boss, 10)
        + _drilled("XY", feet, 6.5, 10)
    )
    return Design(needs, code, (2 * half * (foot + top) - pi * boss**2 / 4) * thickness, 3, 7, "XZ", None)


def _adapter(span: float, bolt: float, thickness: float, bore: float, height: float) -> Design:
    lower, neck, upper = span / 2 + bolt + 4, bore / 2 + 3, bore / 2 + 12
    bolts, ears = _square(span), [(-upper, 0), (upper, 0)]
    needs = [
        holes("base bolts", bolt, Z, [(*place, 0) for place in bolts]),
        holes("top bolts", 7, Z, [(*place, height) for place in ears]),
        holes("passage", bore, Z, [(0, 0, 0)], depth={"min": height}),
        inside(box((-lower - 12, -lower - 4, 0), (lower + 12, lower + 4, height))),
        filled("base seal", box((neck, -3, 0), (lower - 1, 3, thickness))),
        filled("top seal", box((bore / 2 + 1, -3, height - thickness), (upper - 4.5, 3, height))),
    ]
    code = (
        f"result = cq.Workplane().rect({n(2 * lower, 2 * lower)}).extrude({n(thickness)})\n"
        f"result = result.union(cq.Workplane().circle({n(neck)}).extrude({n(height)}))\n"
        f"top = cq.Workplane(origin=(0, 0, {n(height)})).rect({n(2 * upper + 14, 2 * neck + 2)})\n"
        f"top = top.pushPoints([({n(-upper)}, 0), ({n(upper)}, 0)]).circle(3.5).extrude({n(-thickness)})\n"
        "result = result.union(top)\n"
    )
    code += _drilled("XY", bolts, bolt, thickness) + _drilled("XY", [(0, 0)], bore, height)
    plates = 4 * lower**2 + (2 * upper + 14) * (2 * neck + 2)
    return Design(needs, code, plates * thickness + pi * (neck**2 - bore**2 / 4) * height, 2.5, 7, "XZ", None)


def _enclosure(span: float, bolt: float, thickness: float, width: float, height: float) -> Design:
    x, y, wall = span / 2 + 6, width / 2, thickness - 1
    posts, board = [(a * span / 2, b * (y - 6)) for a in (-1, 1) for b in (-1, 1)], wall + 6
    needs = [
        holes("board screws", bolt, Z, [(*place, 0) for place in posts], through=False, depth={"min": 5}),
        inside(box((-x - 9, -y - 9, 0), (x + 9, y + 9, height))),
        keep_out("circuit board", box((-x, -y, board), (x, y, height + 20))),
        keep_out("solder side", box((-x + 13, -y, wall), (x - 13, y, board))),
        filled("floor", box((-x, -y, 0), (x, y, 1.5))),
        *(
            filled(f"wall {number}", box(*spans))
            for number, spans in enumerate(_fence(x + 2, y + 2, height), 1)
        ),
    ]
    points = ", ".join(f"({n(*place)})" for place in posts)
    code = (
        f"result = cq.Workplane().rect({n(2 * (x + 2 + wall), 2 * (y + 2 + wall))}).extrude({n(height)})"
        f'.faces(">Z").shell({n(-wall)})\n'
        f"posts = cq.Workplane(origin=(0, 0, {n(wall)})).pushPoints([{points}])\n"
        f"result = result.union(posts.circle({n(bolt / 2 + 2.5)}).circle({n(bolt / 2)}).extrude(6))\n"
    )
    shell = 4 * (x + 2 + wall) * (y + 2 + wall) * height - 4 * (x + 2) * (y + 2) * (height - wall)
    return Design(needs, code, shell + 24 * pi * (bolt / 2 + 2.5) ** 2, 2, 0, "YZ", Z)


def _fence(x: float, y: float, height: float) -> list[tuple[Vector, Vector]]:
    return [
        *(((a, -y, 0), (a + 1.5, y, height)) for a in (-x - 1.5, x)),
        *(((-x, b, 0), (x, b + 1.5, height)) for b in (-y - 1.5, y)),
    ]


def _clamp(span: float, bolt: float, thickness: float, pipe: float, width: float) -> Design:
    radius, reach, ears = pipe / 2, span / 2 + bolt / 2 + 4, [(-span / 2, 0), (span / 2, 0)]
    outer, side = radius + thickness, width / 2
    needs = [
        holes("screws", bolt, Z, [(*place, 0) for place in ears]),
        inside(box((-reach - 6, -side - 3, 0), (reach + 6, side + 3, pipe + thickness + 8))),
        keep_out("pipe", rod((0, -50, radius), (0, 50, radius), pipe)),
        keep_out("the pipe's way in", box((-radius, -50, -10), (radius, 50, radius))),
        filled("strap", box((-1, -side, pipe + 0.2), (1, side, pipe + thickness - 0.5))),
        *(
            filled(f"foot {number}", box((x, -side, 0), (x + 3, side, thickness)))
            for number, x in ((1, -outer - 3), (2, outer))
        ),
    ]

    def arch(size: float) -> str:
        return (
            f'cq.Workplane("XZ").moveTo({n(size)}, 0).vLine({n(radius)})'
            f".threePointArc((0, {n(radius + size)}), ({n(-size, radius)})).vLine({n(-radius)}).close()"
            f".extrude({n(side)}, both=True)"
        )

    code = f"result = cq.Workplane().rect({n(2 * reach, width)}).extrude({n(thickness)})\n"
    code += f"result = result.union({arch(outer)})\nresult = result.cut({arch(radius)})\n" + _drilled(
        "XY", ears, bolt, 10
    )
    section = pi / 2 * (outer**2 - radius**2) + 2 * thickness * (radius + reach - outer)
    return Design(needs, code, section * width, 2.5, 2, "YZ", None)


def _coupler(span: float, bolt: float, thickness: float, small: float, large: float) -> Design:
    length, wall = span + 16, thickness + 1
    half, screws = length / 2, [(0, 8), (0, 8 + span)]
    needs = [
        holes("set screws", bolt, X, [(0, *place) for place in screws for _ in range(2)]),
        holes("motor shaft", small, Z, [(0, 0, 0)], depth={"min": half - 2}),
        holes("driven shaft", large, Z, [(0, 0, 0)], through=False, depth={"min": half - 2}),
        inside(rod((0, 0, 0), (0, 0, length), large + 2 * wall + 10)),
        keep_out("the motor shaft's way in", rod((0, 0, -20), (0, 0, half - 2), small)),
        keep_out("the driven shaft's way in", rod((0, 0, half + 2), (0, 0, length + 20), large)),
    ]
    outside = large / 2 + wall
    code = (
        f'result = cq.Workplane().circle({n(outside)}).extrude({n(length)}).faces(">Z")'
        f".hole({n(large)}, {n(half)})\n"
    )
    code += _drilled("XY", [(0, 0)], small, length) + _drilled("YZ", screws, bolt, 40)
    return Design(
        needs, code, pi * (outside**2 * length - (small**2 + large**2) / 4 * half), 3, 5, "XZ", None
    )


def _crank(span: float, bolt: float, thickness: float, short: float, pivot: float) -> Design:
    thick, arm, hub = thickness + 2, bolt + 7, pivot / 2 + 5
    pins, shaft = [(span, 0), (0, short)], (span - 8, short)
    needs = [
        holes("pins", bolt, Z, [(*place, 0) for place in pins]),
        holes("pivot", pivot, Z, [(0, 0, 0)]),
        inside(box((-hub - 6, -hub - 6, 0), (span + 14, short + 14, thick))),
        keep_out("neighbouring shaft", rod((*shaft, -20), (*shaft, 20), 20)),
        filled("long arm", box((hub - 3, -3, 0), (span - bolt, 3, thick))),
        filled("short arm", box((-3, hub - 3, 0), (3, short - bolt, thick))),
    ]
    code = (
        f"result = cq.Workplane().circle({n(hub)}).extrude({n(thick)})\n"
        f"result = result.union(cq.Workplane().center({n(span / 2)}, 0).slot2D({n(span + arm, arm)})"
        f".extrude({n(thick)}))\n"
        f"result = result.union(cq.Workplane().center(0, {n(short / 2)}).slot2D({n(short + arm, arm)}, 90)"
        f".extrude({n(thick)}))\n"
    )
    code += _drilled("XY", pins, bolt, 20) + _drilled("XY", [(0, 0)], pivot, 20)
    return Design(needs, code, (pi * hub**2 + arm * (span + short + arm - 1.7 * hub)) * thick, 3, 3, "XY", Z)


def _pillow(span: float, bolt: float, thickness: float, bearing: float, width: float) -> Design:
    base, outer, reach = thickness + 2, bearing / 2 + thickness, span / 2 + bolt / 2 + 4
    axis, ears, side = outer + base + 8, [(-span / 2, 0), (span / 2, 0)], width / 2
    needs = [
        holes("foot bolts", bolt, Z, [(*place, 0) for place in ears]),
        holes("bearing seat", bearing, Y, [(0, 0, axis)], depth={"min": width}),
        inside(box((-reach - 5, -side - 4, 0), (reach + 5, side + 4, axis + outer + 5))),
        *(
            keep_out(f"spanner {number}", rod((x, 0, base), (x, 0, 90), 2 * bolt))
            for number, (x, _) in enumerate(ears, 1)
        ),
        filled("sole", box((bolt - span / 2, -side, 0), (span / 2 - bolt, side, 3))),
    ]
    code = (
        f"result = cq.Workplane().rect({n(2 * reach, width)}).extrude({n(base)})\n"
        f"result = result.union(cq.Workplane().rect(10, {n(width)}).extrude({n(axis)}))\n"
        f'result = result.union(cq.Workplane("XZ").center(0, {n(axis)}).circle({n(outer)})'
        f".extrude({n(side)}, both=True))\n"
    )
    code += _drilled("XZ", [(0, axis)], bearing, 30) + _drilled("XY", ears, bolt, base)
    return Design(
        needs, code, (2 * reach * base + 100 + pi * (outer**2 - bearing**2 / 4)) * width, 3, 3, "YZ", None
    )


def _hook(span: float, bolt: float, thickness: float, door: float, drop: float) -> Design:
    t, width, reach = thickness + 1, 12, span + 9
    pegs = [(span, -drop + 7), (span, -drop + 21)]
    needs = [
        holes("cord eyes", bolt, Z, [(*place, 0) for place in pegs]),
        inside(box((-door - t - 6, -drop - 6, 0), (reach + 6, t + 6, width))),
        keep_out("door", box((-door, -200, -50), (0, 0, 50))),
        keep_out("coat", box((t, -drop + t, -50), (span - 7, 40, 50))),
        filled("over the door", box((-door, 0, 0), (0, 3, width))),
        filled("behind the door", box((-door - 3, -14, 0), (-door, 0, width))),
        filled("cradle", box((t, -drop + t - 3, 0), (span - 7, -drop + t, width))),
    ]
    outline = [
        (-door - t, -14),
        (-door - t, t),
        (t, t),
        (t, t - drop),
        (span - 7, t - drop),
        (span - 7, 28 - drop),
    ]
    outline += [(span + 7, 28 - drop), (span + 7, -drop), (0, -drop), (0, 0), (-door, 0), (-door, -14)]
    points = ", ".join(f"({n(*point)})" for point in outline)
    code = f"result = cq.Workplane().polyline([{points}]).close().extrude({width})\n" + _drilled(
        "XY", pegs, bolt, 20
    )
    return Design(needs, code, (t * (14 + door + drop + span + t - 7) + 14 * 28) * width, 3, 2, "XY", Z)


_COMMON = {"bolt": (3, 5), "thickness": (3, 5)}
FAMILIES = (
    Family(
        "motor mount",
        "a bracket that holds a motor above a table",
        "the motor's bolt spacing",
        {"span": (26, 48), **_COMMON, "foot": (34, 60), "lift": (2, 12)},
        _mount,
    ),
    Family(
        "adapter",
        "an adapter that carries a passage between two bolt patterns",
        "the base's bolt spacing",
        {"span": (36, 60), **_COMMON, "bore": (10, 20), "height": (30, 60)},
        _adapter,
    ),
    Family(
        "enclosure",
        "an open enclosure for a circuit board",
        "the screw spacing along the board",
        {"span": (40, 90), **_COMMON, "width": (34, 70), "height": (18, 36)},
        _enclosure,
    ),
    Family(
        "clamp",
        "a clamp that holds a pipe against a flat surface",
        "the screw spacing",
        {"span": (60, 84), **_COMMON, "pipe": (16, 36), "width": (14, 24)},
        _clamp,
    ),
    Family(
        "coupler",
        "a coupler that joins two shafts end to end",
        "the distance between the set screws",
        {"span": (16, 36), **_COMMON, "small": (7, 9), "large": (11, 16)},
        _coupler,
    ),
    Family(
        "bell crank",
        "a lever that turns a push through a right angle",
        "the distance from the pivot to the farther pin",
        {"span": (46, 90), **_COMMON, "short": (28, 50), "pivot": (8, 14)},
        _crank,
    ),
    Family(
        "pillow block",
        "a block that holds a bearing above a surface",
        "the bolt spacing",
        {"span": (58, 84), **_COMMON, "bearing": (16, 32), "width": (13, 20)},
        _pillow,
    ),
    Family(
        "hook",
        "a hook that hangs over a door",
        "the distance from the door to the cord eyes",
        {"span": (30, 50), **_COMMON, "door": (18, 44), "drop": (50, 90)},
        _hook,
    ),
)
