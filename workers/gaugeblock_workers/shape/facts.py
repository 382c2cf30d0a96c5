"""What the inspector finds when it compares two shapes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gaugeblock_workers.part.facts import Placement

Flaw: TypeAlias = Literal["turned", "wrong_unit", "scaled", "shifted"]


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

    @property
    def topology_matches(self) -> bool:
        answer, reference = self.answer, self.reference
        return (answer.bodies, answer.through_holes) == (reference.bodies, reference.through_holes)


@dataclass(frozen=True)
class Misplacement:
    """How a right or nearly right shape lies apart from its reference."""

    faults: list[Flaw]
    """In the order of `Flaw`."""
    summary: str
    placement: Placement
    iou: float
    """Once it is in place."""
    fix: dict[str, str] | None
    """The submission's fields under which it has that IoU, or passes as a part."""

    @property
    def least_alignment(self) -> str:
        """Of a part's alignments, the strictest that can undo it."""
        if {"scaled", "wrong_unit"} & {*self.faults}:
            return "similar"
        return "rigid" if "turned" in self.faults else "translate"
