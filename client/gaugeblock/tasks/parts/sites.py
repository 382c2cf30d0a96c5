"""The places on a base body where features can go."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

AXES = "XYZ"
MARGIN = 4
"""Kept clear around a face, which leaves room for any fillet or chamfer."""

Span: TypeAlias = tuple[float, float]
Sizes: TypeAlias = Mapping[str, float]


@dataclass(frozen=True)
class Face:
    """Flat, square to an axis, with solid material under it and open space over it."""

    name: str
    axis: int
    sign: int
    level: float
    spans: tuple[Span, Span]
    """Along its two other axes."""
    depth: float
    """Of the material under it."""
    through: str = ""
    """What a hole of that depth passes through. Empty if it would not come out."""
    ring: Span | None = None
    """For a round face, its inner and outer radius about the Z axis."""

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(axis for axis in range(3) if axis != self.axis)

    @property
    def room(self) -> float:
        """The widest thing that fits."""
        if self.ring and self.ring[0]:
            return self.ring[1] - self.ring[0] - 2 * MARGIN
        return min(high - low for low, high in self.spans) * (0.7 if self.ring else 1) - 2 * MARGIN

    def holds(self, spans: Sequence[Span]) -> bool:
        if not self.ring:
            return all(
                low + MARGIN <= a and b <= high - MARGIN
                for (low, high), (a, b) in zip(self.spans, spans, strict=True)
            )
        nearest = sum(max(low, -high, 0) ** 2 for low, high in spans)
        farthest = sum(max(-low, high) ** 2 for low, high in spans)
        inner, outer = self.ring
        return farthest <= (outer - MARGIN) ** 2 and (not inner or nearest >= (inner + MARGIN) ** 2)


@dataclass(frozen=True)
class Round:
    """The outside of a cylinder about the Z axis."""

    name: str
    radius: float
    spans: tuple[Span]
    depth: float
    axes = (2,)

    def holds(self, spans: Sequence[Span]) -> bool:
        return self.spans[0][0] + MARGIN <= spans[0][0] and spans[0][1] <= self.spans[0][1] - MARGIN


@dataclass(frozen=True)
class Edges:
    name: str
    selector: str
    """Calls that pick them on the bare body."""
    most: float
    """The largest fillet or chamfer that they take."""
    corner: str = ""
    """Sets of edges that meet share one, and only one of them is finished."""
    spans = axes = ()


Site: TypeAlias = Face | Round | Edges


class Datum(NamedTuple):
    """What a place along an axis can be measured from."""

    name: str
    axis: int
    level: float
    inwards: int


class Body(NamedTuple):
    words: str
    """Its shape and pose, in terms of its sizes' names."""
    code: str
    sites: Sequence[Site]
    datums: Sequence[Datum]


def disc(name: str, sign: int, level: float, radii: Span, depth: float, through: str = "") -> Face:
    reach = math.floor(radii[1] * 2) / 2
    return Face(name, 2, sign, level, ((-reach, reach), (-reach, reach)), depth, through, (radii[0], reach))


def sides(axis: int, span: Span) -> list[Datum]:
    ends = ("underside", "top") if axis == 2 else (f"-{AXES[axis]} side", f"+{AXES[axis]} side")
    return [
        Datum(f"the body's {end}", axis, level, way)
        for end, level, way in zip(ends, span, (1, -1), strict=True)
    ]
