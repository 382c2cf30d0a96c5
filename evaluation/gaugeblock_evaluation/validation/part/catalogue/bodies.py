"""Code for the plain bodies that parts start from. Each stands on the XY plane."""

from gaugeblock_evaluation.validation.part.sites import Offset, Point


def block(length: float, width: float, height: float) -> str:
    return f"cq.Workplane().box({length}, {width}, {height}, centered=(True, True, False))"


def upright_edges(length: float, width: float, height: float) -> tuple[Point, ...]:
    """The midpoints of a block's."""
    return tuple((x * length / 2, y * width / 2, height / 2) for x in (1, -1) for y in (1, -1))


def section(width: float, *points: Offset) -> str:
    """An outline in X and Z, drawn out along Y to both sides."""
    start = f'cq.Workplane("XZ").workplane(offset={-width / 2})'
    return f"{start}.polyline({list(points)}).close().extrude({width})"


def revolved(*points: Offset) -> str:
    """An outline in radius and height. Its round edges have their midpoints towards -X."""
    return f'cq.Workplane("XZ").polyline({list(points)}).close().revolve()'


def disc(diameter: float, height: float) -> str:
    return f"cq.Workplane().circle({diameter / 2}).extrude({height})"
