"""A part, one requirement, and whether the part meets it."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Vector: TypeAlias = Sequence[float]

_HELPERS = {
    "block(": "def block(low, high): return cq.Solid.makeBox(*(b - a for a, b in zip(low, high)), low)",
    "rod(": "def rod(d, start, way): return cq.Solid.makeCylinder(d / 2, cq.Vector(way).Length, start, way)",
    "ball(": "def ball(d, at): return cq.Solid.makeSphere(d / 2, at, (0, 0, 1), -90, 90)",
    "prism(": "def prism(xz, y): return cq.Workplane('XZ').polyline(xz).close().extrude(-y).val()",
    "turned(": (
        "def turned(rz): return cq.Workplane('XZ').polyline(rz).close().revolve(360, (0, 0), (0, 1)).val()"
    ),
}
_PIECES = (
    "box = part.BoundingBox()\n"
    "knife = cq.Plane(box.center + cq.Vector(0.013 * box.xlen, 0, 0), normal=(1, 0.23, 0.11))\n"
    "blade = cq.Face.makeFromWires(cq.Workplane(knife).circle(box.DiagonalLength).val())\n"
    "pieces = part.split(blade).Solids()\n"
)
STYLES = {
    "as built": "",
    "NURBS copy": "part = part.toNURBS()\n",
    "split faces": _PIECES + "part = pieces[0].fuse(*pieces[1:])\n",
    "unfused halves": _PIECES + "part = cq.Compound.makeCompound([piece.copy() for piece in pieces])\n",
}


@dataclass(frozen=True)
class Pose:
    """A turn about an axis through the origin, and then a shift."""

    axis: Vector = (0, 0, 1)
    degrees: float = 0
    shift: Vector = (0, 0, 0)

    def way(self, vector: Vector) -> list[float]:
        axis = [each / math.hypot(*self.axis) for each in self.axis]
        cosine, sine = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        along = sum(a * v for a, v in zip(axis, vector, strict=True)) * (1 - cosine)
        crossed = [axis[n - 2] * vector[n - 1] - axis[n - 1] * vector[n - 2] for n in range(3)]
        return [vector[n] * cosine + crossed[n] * sine + axis[n] * along for n in range(3)]

    def point(self, point: Vector) -> list[float]:
        return [turned + shift for turned, shift in zip(self.way(point), self.shift, strict=True)]

    def applied(self, name: str) -> str:
        return f"{name}.rotate((0, 0, 0), {tuple(self.axis)}, {self.degrees}).translate({tuple(self.shift)})"


class Claim(NamedTuple):
    family: str
    part: str
    """An expression."""
    requirement: dict[str, Any]
    holds: bool
    pose: Pose | None = None


class Dice(random.Random):
    def mm(self, low: float, high: float) -> float:
        return round(self.uniform(low, high), 2)

    def pose(self) -> Pose:
        axis, shift = ([self.mm(-reach, reach) for _ in range(3)] for reach in (1, 50))
        return Pose(axis, self.mm(10, 170), shift) if self.random() < 0.6 else Pose()

    def sign(self) -> int:
        return self.choice((-1, 1))


Family: TypeAlias = Callable[[Dice], Iterator[Claim]]


def script(expression: str, last: str = "") -> str:
    helpers = [definition for call, definition in _HELPERS.items() if call in expression]
    return "\n".join(["import cadquery as cq", *helpers, f"part = {expression}", f"{last}result = part\n"])


class Case(NamedTuple):
    claim: Claim
    style: str

    @property
    def check(self) -> str:
        return str(self.claim.requirement["check"])

    def submission(self) -> dict[str, Any]:
        claim = self.claim
        program = script(claim.pose.applied(claim.part) if claim.pose else claim.part, STYLES[self.style])
        return {"kind": "design", "completion": program, "requirements": [claim.requirement]}
