"""A plate as plain numbers, from which both its program and its expected verdict are made."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Method: TypeAlias = Literal[
    "drilled",
    "two-way cutter",
    "two abutting cutters",
    "extruded rectangle",
    "construction rectangle",
    "built elsewhere and moved back",
]
Feature: TypeAlias = Literal[
    "corner fillets",
    "clipped corner",
    "top chamfer",
    "top fillet",
    "edge notch",
    "slot",
    "pocket",
    "cross-bore",
    "lug",
    "sealed cavity",
]


@dataclass(frozen=True)
class Hole:
    x: float
    y: float
    diameter: float
    depth: float | None = None
    """From the top face. None goes through."""


@dataclass(frozen=True)
class Part:
    length: float
    width: float
    thickness: float
    holes: tuple[Hole, ...]
    """Placed from the origin, not from the plate's centre."""
    centre_x: float = 0.0
    centre_z: float = 0.0
    method: Method = "drilled"
    feature: Feature | None = None
    corner_size: float = 0.0
    """Of the corner fillets or the clipped corner."""


@dataclass(frozen=True)
class Target:
    """What was asked for."""

    length: float
    width: float
    thickness: float
    diameter: float
    margin: float

    def part(self) -> Part:
        x, y = self.length / 2 - self.margin, self.width / 2 - self.margin
        holes = tuple(Hole(*centre, self.diameter) for centre in ((x, y), (-x, y), (-x, -y), (x, -y)))
        return Part(self.length, self.width, self.thickness, holes)
