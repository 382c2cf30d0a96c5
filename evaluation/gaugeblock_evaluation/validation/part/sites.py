"""Where a feature sits on a body, and which way it faces."""

import math
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

Point: TypeAlias = tuple[float, float, float]
Offset: TypeAlias = tuple[float, float]


def number(value: float) -> str:
    """Without the noise of floats, so that equal shapes get equal programs."""
    return f"{round(value, 12) + 0.0:.12g}"


def numbers(*values: float) -> str:
    return f"({', '.join(map(number, values))})"


@dataclass(frozen=True)
class Site:
    """A point on a surface with its own axes, whose z points out of the material."""

    origin: Point
    x_axis: Point
    normal: Point

    def shifted(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        along, start = self._direction(x, y, z), self.origin
        return replace(self, origin=(start[0] + along[0], start[1] + along[1], start[2] + along[2]))

    def turned(self, degrees: float) -> Self:
        angle = math.radians(degrees)
        return replace(self, x_axis=self._direction(math.cos(angle), math.sin(angle), 0))

    def workplane(self) -> str:
        axes = ", ".join(numbers(*vector) for vector in (self.origin, self.x_axis, self.normal))
        return f"cq.Workplane(cq.Plane({axes}))"

    def _direction(self, x: float, y: float, z: float) -> Point:
        u, n = self.x_axis, self.normal
        v = (n[1] * u[2] - n[2] * u[1], n[2] * u[0] - n[0] * u[2], n[0] * u[1] - n[1] * u[0])
        first, second, third = (x * u[i] + y * v[i] + z * n[i] for i in range(3))
        return first, second, third


def top(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (1, 0, 0), (0, 0, 1))


def bottom(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (1, 0, 0), (0, 0, -1))


def right(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (0, 1, 0), (1, 0, 0))


def left(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (0, -1, 0), (-1, 0, 0))


def front(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (1, 0, 0), (0, -1, 0))


def back(x: float, y: float, z: float) -> Site:
    return Site((x, y, z), (-1, 0, 0), (0, 1, 0))


def corners(length: float, width: float) -> tuple[Offset, ...]:
    return tuple((x * length / 2, y * width / 2) for x in (1, -1) for y in (1, -1))


def row(count: int, pitch: float) -> tuple[Offset, ...]:
    return tuple(((place - (count - 1) / 2) * pitch, 0) for place in range(count))


def bolt_circle(count: int, diameter: float, start: float = 0) -> tuple[Offset, ...]:
    angles = (math.radians(start + 360 * place / count) for place in range(count))
    return tuple((diameter / 2 * math.cos(angle), diameter / 2 * math.sin(angle)) for angle in angles)
