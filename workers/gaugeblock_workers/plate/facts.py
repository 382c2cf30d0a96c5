"""What the inspector finds in a part. Lengths are mm, and nothing here depends on the spec."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float, float]

END_TOLERANCE = 0.01 + 1e-6


@dataclass(frozen=True)
class Box:
    low: Point
    high: Point
    size: Point

    @property
    def mid_height(self) -> float:
        return (self.low[2] + self.high[2]) / 2


@dataclass(frozen=True)
class Bore:
    """The cylinder faces along Z that share a centre and a diameter."""

    x: float
    y: float
    diameter: float
    bottom: float
    top: float
    depth: float
    segments: int
    coverage: float

    def spans(self, box: Box) -> bool:
        ends = (self.bottom - box.low[2], self.top - box.high[2])
        return self.segments == 1 and all(abs(gap) <= END_TOLERANCE for gap in ends)


@dataclass(frozen=True)
class Facts:
    box: Box
    volume: float
    solids: int
    shells: int
    loose_items: int
    valid: bool
    holes: list[Bore]
    blocked_hole: Bore | None
    """The first hole with material in it. Sought only when every hole spans the part."""
    partial_bores: list[Bore]
    side_bores: int
    other_feature: str | None
    """Why the part is more than a drilled box. Sought only under scorer 0.5.0."""
