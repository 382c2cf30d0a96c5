"""What the inspector finds when it compares two shapes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outline:
    """One shape as it was given, before any alignment."""

    low: tuple[float, float, float]
    size: tuple[float, float, float]
    volume: float
    bodies: int
    through_holes: int
    triangles: int


@dataclass(frozen=True)
class Comparison:
    answer: Outline
    reference: Outline
    iou: float
    chamfer: float
    volume_ratio: float
