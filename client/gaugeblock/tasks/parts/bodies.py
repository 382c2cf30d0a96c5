"""The base bodies that features are added to."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gaugeblock.tasks.dice import n
from gaugeblock.tasks.parts.sites import Body, Datum, Edges, Face, Round, Site, Sizes, Span, disc, sides

_CENTRED = "It is centred on the Z axis, with its underside at Z = 0."
_UPRIGHT = "Its axis is the Z axis, and its underside is at Z = 0."


class Base(NamedTuple):
    name: str
    ranges: Mapping[str, Span]
    """For each size. Any mix within them makes a sound body."""
    build: Callable[..., Body]

    def of(self, sizes: Sizes) -> Body:
        return self.build(*(sizes[name] for name in self.ranges))


def _centred(size: float) -> Span:
    return -size / 2, size / 2


def _rim(radius: float, z: float) -> str:
    """The circle of a turned body that has this radius, at this height."""
    tests = f"abs(e.Center().z - {n(z)}) < 0.01 and abs(e.radius() - {n(radius)}) < 0.01"
    return f'.edges("%CIRCLE").filter(lambda e: {tests})'


def _block(length: float, width: float, height: float) -> Body:
    x, y, z = _centred(length), _centred(width), (0, height)
    sites: list[Site] = [
        Face("the top face", 2, 1, height, (x, y), height, "the block"),
        Face("the underside", 2, -1, 0, (x, y), height, "the block"),
        Face("the +X face", 0, 1, x[1], (y, z), length),
        Face("the -X face", 0, -1, x[0], (y, z), length),
        Face("the -Y face", 1, -1, y[0], (x, z), width, "the block"),
        Edges("the block's four upright edges", '.edges("|Z")', 6, "all"),
        Edges("the four edges around the top face", '.edges(">Z")', 3, "all"),
    ]
    code = f"cq.Workplane().rect({n(length, width)}).extrude({n(height)})"
    return Body(f"a solid block. {_CENTRED}", code, sites, [*sides(0, x), *sides(1, y), *sides(2, z)])


def _hexagon(across_corners: float, height: float) -> Body:
    radii = 0, 0.433 * across_corners
    sites: list[Site] = [
        disc("the top face", 1, height, radii, height, "the prism"),
        disc("the underside", -1, 0, radii, height, "the prism"),
        Edges("the prism's six upright edges", '.edges("|Z")', 6, "all"),
        Edges("the six edges around the top face", '.edges(">Z")', 3, "all"),
    ]
    words = f"a regular hexagonal prism, with two of its corners on the X axis. {_UPRIGHT}"
    return Body(words, f"cq.Workplane().polygon(6, {n(across_corners)}).extrude({n(height)})", sites, [])


def _flange(diameter: float, thickness: float, hub: float, height: float, bore: float) -> Body:
    radii, outline = (hub / 2, diameter / 2), [(bore / 2, 0), (diameter / 2, 0), (diameter / 2, thickness)]
    sites: list[Site] = [
        disc("the top face of the disc", 1, thickness, radii, thickness, "the disc"),
        disc("the underside", -1, 0, radii, thickness, "the disc"),
        Round("the outside of the hub", hub / 2, ((thickness, height),), (hub - bore) / 2),
        Edges("the disc's upper outer edge", _rim(diameter / 2, thickness), 3),
        Edges("the hub's upper outer edge", _rim(hub / 2, height), 2.5),
        Edges("the edge where the bore meets the underside", _rim(bore / 2, 0), 2),
    ]
    code = _turned([*outline, (hub / 2, thickness), (hub / 2, height), (bore / 2, height)])
    words = f"a flange: a disc with a hub on top, and a bore through both. {_UPRIGHT}"
    return Body(words, code, sites, sides(2, (0, height)))


def _shaft(
    lower: float, lower_length: float, middle: float, middle_length: float, upper: float, length: float
) -> Body:
    levels = 0, lower_length, lower_length + middle_length, length
    steps = list(
        zip(
            ("lower", "middle", "upper"), (lower / 2, middle / 2, upper / 2), levels, levels[1:], strict=False
        )
    )
    sites: list[Site] = [
        *(Round(f"the {name} step", radius, ((low, high),), radius) for name, radius, low, high in steps),
        disc("the top end face", 1, length, (0, upper / 2), 20),
        disc("the bottom end face", -1, 0, (0, lower / 2), 20),
        Edges("the outer edge of the top end", _rim(upper / 2, length), 2.5),
        Edges("the outer edge of the bottom end", _rim(lower / 2, 0), 2.5),
    ]
    code = _turned([(0, 0), *((radius, z) for _, radius, *ends in steps for z in ends), (0, length)])
    words = (
        "a solid shaft of three steps: lower, middle and upper. Its axis is the Z axis, with the bottom "
        "end at Z = 0."
    )
    ends = [Datum("the bottom end", 2, 0, 1), Datum("the top end", 2, length, -1)]
    return Body(words, code, sites, ends)


def _turned(outline: list[Span]) -> str:
    points = ", ".join(f"({n(*point)})" for point in outline)
    return f'cq.Workplane("XZ").polyline([{points}]).close().revolve(360, (0, 0), (0, 1))'


def _angle(length: float, width: float, height: float, thickness: float, radius: float) -> Body:
    bend, y = thickness + radius, _centred(width)
    foot, upright = ((bend, length), y), (y, (bend, height))
    sites: list[Site] = [
        Face("the top face of the foot", 2, 1, thickness, foot, thickness, "the foot"),
        Face("the underside of the foot", 2, -1, 0, foot, thickness, "the foot"),
        Face("the inner (+X) face of the upright", 0, 1, thickness, upright, thickness, "the upright"),
        Face("the outer (-X) face of the upright", 0, -1, 0, upright, thickness, "the upright"),
        Edges("the two short edges, parallel to Z, at the free end of the foot", '.edges("|Z and >X")', 4),
        Edges("the two short edges, parallel to X, at the top of the upright", '.edges("|X and >Z")', 4),
    ]
    outside = f"cq.Workplane().box({n(length, width, height)}, centered=(False, True, False))"
    code = (
        f'{outside}.edges("|Y and <X and <Z").fillet({n(bend)})\n'
        f'inside = {outside}.edges("|Y and <X and <Z").fillet({n(radius)})\n'
        f"result = result.cut(inside.translate(({n(thickness, 0, thickness)})))"
    )
    words = (
        "a sheet bent through 90 degrees into an L, of even thickness round the bend. Its foot lies on Z "
        "= 0 and points along +X. Its upright has its outer face on X = 0 and points along +Z. It is "
        "centred on Y = 0. Length and height are overall, from those two planes."
    )
    return Body(words, code, sites, [*sides(0, (0, length)), *sides(1, y), *sides(2, (0, height))])


def _channel(length: float, width: float, height: float, thickness: float, radius: float) -> Body:
    bend, x, y = thickness + radius, _centred(length), _centred(width)
    web, wall = (x, (y[0] + bend, y[1] - bend)), (x, (bend, height))
    sites: list[Site] = [
        Face("the top face of the floor", 2, 1, thickness, web, thickness, "the floor"),
        Face("the underside of the floor", 2, -1, 0, web, thickness, "the floor"),
        Face("the outer face of the +Y wall", 1, 1, y[1], wall, thickness, "that wall alone"),
        Face("the outer face of the -Y wall", 1, -1, y[0], wall, thickness, "that wall alone"),
        Edges(
            "the four short edges, parallel to Y, at the top corners of the walls", '.edges("|Y and >Z")', 4
        ),
    ]
    code = (
        f'cq.Workplane().rect({n(length, width)}).extrude({n(height)}).edges("|X and <Z")'
        f".fillet({n(bend)})\n"
        f"inside = cq.Workplane(origin=(0, 0, {n(thickness)})).rect({n(length, width - 2 * thickness)})"
        f".extrude({n(height)})\n"
        f'result = result.cut(inside.edges("|X and <Z").fillet({n(radius)}))'
    )
    words = (
        "a sheet bent into a U channel, of even thickness round both bends. It runs along X, and is open "
        f"at the top and at both ends. Width and height are outside sizes. {_CENTRED}"
    )
    return Body(words, code, sites, [*sides(0, x), *sides(1, y), *sides(2, (0, height))])


def _tray(length: float, width: float, height: float, wall: float) -> Body:
    x, y, z = _centred(length - 2 * wall), _centred(width - 2 * wall), (wall, height)
    sites: list[Site] = [
        Face("the inside of the floor", 2, 1, wall, (x, y), wall, "the floor"),
        Face("the underside", 2, -1, 0, (x, y), wall, "the floor"),
        Face("the outside of the +X wall", 0, 1, length / 2, (y, z), wall, "that wall alone"),
        Face("the outside of the -Y wall", 1, -1, -width / 2, (x, z), wall, "that wall alone"),
        Face("the outside of the +Y wall", 1, 1, width / 2, (x, z), wall, "that wall alone"),
        Edges("the four upright edges on the outside", '.edges("|Z and (>X or <X)")', 3, "all"),
        Edges("the four edges around the underside", '.edges("<Z")', 2.5, "all"),
    ]
    code = f'cq.Workplane().rect({n(length, width)}).extrude({n(height)}).faces(">Z").shell({n(-wall)})'
    words = (
        "a box that is open at the top, with its floor as thick as its walls. Its sizes are outside "
        f"ones. {_CENTRED}"
    )
    return Body(
        words, code, sites, [*sides(0, _centred(length)), *sides(1, _centred(width)), *sides(2, (0, height))]
    )


def _cup(diameter: float, height: float, wall: float) -> Body:
    radii = 0, diameter / 2 - wall
    sites: list[Site] = [
        disc("the inside of the floor", 1, wall, radii, wall, "the floor"),
        disc("the underside", -1, 0, radii, wall, "the floor"),
        Round("the outside of the wall", diameter / 2, ((wall, height),), wall),
        Edges("the outer edge of the underside", _rim(diameter / 2, 0), 3),
        Edges("the outer edge of the rim", _rim(diameter / 2, height), 2),
    ]
    code = f'cq.Workplane().circle({n(diameter / 2)}).extrude({n(height)}).faces(">Z").shell({n(-wall)})'
    words = f"a round cup that is open at the top, with its floor as thick as its wall. {_UPRIGHT}"
    return Body(words, code, sites, sides(2, (0, height)))


def _elbow(first: float, radius: float, second: float, width: float, height: float) -> Body:
    corner, end, z = first + radius, radius + second, (0, height)
    legs = {
        "first": ((0, first), _centred(width)),
        "second": ((corner - width / 2, corner + width / 2), (radius, end)),
    }
    sites: list[Site] = [
        *(
            Face(f"the top of the {name} leg", 2, 1, height, spans, height, "the bar")
            for name, spans in legs.items()
        ),
        *(
            Face(f"the underside of the {name} leg", 2, -1, 0, spans, height, "the bar")
            for name, spans in legs.items()
        ),
        Face("the -Y face of the first leg", 1, -1, -width / 2, ((0, first), z), width, "the first leg"),
        Edges("the two upright edges at the start of the first leg", '.edges("|Z and <X")', 5),
        Edges("the two upright edges at the end of the second leg", '.edges("|Z and >Y")', 5),
    ]
    code = (
        f'cq.Workplane("YZ").center(0, {n(height / 2)}).rect({n(width, height)})\n'
        f"path = cq.Workplane().lineTo({n(first)}, 0).radiusArc(({n(corner, radius)}), {n(-radius)})"
        f".lineTo({n(corner, end)})\n"
        "result = result.sweep(path)"
    )
    words = (
        "a rectangular bar, swept along a path in the plane Z = 0. The path is the centre line of its "
        "underside. It starts at the origin, runs straight along +X (the first leg), bends left through "
        "90 degrees, and runs straight along +Y (the second leg). The legs' lengths leave out the bend."
    )
    datums = [
        Datum("the start face of the first leg", 0, 0, 1),
        Datum("the end face of the second leg", 1, end, -1),
    ]
    return Body(words, code, sites, [*datums, *sides(2, z)])


def _pedestal(length: float, width: float, top_length: float, top_width: float, height: float) -> Body:
    top = _centred(top_length), _centred(top_width)
    sites: list[Site] = [
        Face("the top face", 2, 1, height, top, height, "the body"),
        Face("the underside", 2, -1, 0, top, height, "the body"),
    ]
    code = (
        f"cq.Workplane().rect({n(length, width)}).workplane(offset={n(height)})"
        f".rect({n(top_length, top_width)}).loft(ruled=True)"
    )
    words = (
        "a loft with four flat sloping sides, from a rectangle up to a smaller one. Both are centred on "
        "the Z axis, and the larger lies on Z = 0."
    )
    edges = [
        Datum(f"the {sign}{'XY'[axis]} edge of the top face", axis, top[axis][end], 1 - 2 * end)
        for axis in (0, 1)
        for end, sign in enumerate("-+")
    ]
    return Body(words, code, sites, edges)


_LENGTH, _WIDTH, _HEIGHT = "length along X", "width along Y", "height along Z"
_SHEET = {"thickness": (4, 8), "inside bend radius": (2, 6)}
BASES = (
    Base("block", {_LENGTH: (60, 140), _WIDTH: (44, 90), _HEIGHT: (12, 40)}, _block),
    Base("hexagonal prism", {"size across corners": (80, 140), _HEIGHT: (10, 36)}, _hexagon),
    Base(
        "flange",
        {
            "disc diameter": (110, 170),
            "disc thickness": (8, 16),
            "hub diameter": (36, 50),
            "overall height": (44, 70),
            "bore diameter": (12, 22),
        },
        _flange,
    ),
    Base(
        "shaft",
        {
            "lower diameter": (22, 30),
            "lower length": (40, 56),
            "middle diameter": (34, 46),
            "middle length": (36, 60),
            "upper diameter": (20, 30),
            "overall length": (156, 190),
        },
        _shaft,
    ),
    Base("angle", {_LENGTH: (60, 110), _WIDTH: (50, 100), _HEIGHT: (50, 90), **_SHEET}, _angle),
    Base("channel", {_LENGTH: (70, 140), _WIDTH: (60, 90), _HEIGHT: (36, 56), **_SHEET}, _channel),
    Base("tray", {_LENGTH: (70, 140), _WIDTH: (56, 100), _HEIGHT: (26, 50), "wall thickness": (4, 7)}, _tray),
    Base("cup", {"outside diameter": (70, 120), _HEIGHT: (40, 80), "wall thickness": (5, 8)}, _cup),
    Base(
        "elbow",
        {
            "first leg's length": (50, 90),
            "bend radius at the centre line": (26, 40),
            "second leg's length": (44, 80),
            "bar's width": (26, 38),
            _HEIGHT: (10, 24),
        },
        _elbow,
    ),
    Base(
        "pedestal",
        {
            "bottom length along X": (110, 150),
            "bottom width along Y": (84, 110),
            "top length along X": (70, 100),
            "top width along Y": (52, 76),
            _HEIGHT: (14, 36),
        },
        _pedestal,
    ),
)
