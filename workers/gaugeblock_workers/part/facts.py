"""What the inspector finds when it compares a part with its reference."""

from dataclasses import dataclass

Vector = tuple[float, float, float]

_FILLED = 0.999


@dataclass(frozen=True)
class Outline:
    """One part as it was given, before any alignment."""

    low: Vector
    size: Vector
    volume: float
    bodies: int
    cavities: int
    through_holes: int
    faces: int


@dataclass(frozen=True)
class Entry:
    """One feature of the reference, or several equal ones."""

    name: str
    count: int
    found: int
    flaw: str
    """What is wrong with the first that was not found."""
    noun: str = ""


@dataclass(frozen=True)
class Placement:
    """What takes the answer onto the reference: turn and scale it about the origin, then shift it."""

    rotation: tuple[Vector, Vector, Vector]
    scale: float
    shift: Vector


@dataclass(frozen=True)
class Comparison:
    answer: Outline
    reference: Outline
    tolerance: float
    placement: Placement
    entries: list[Entry]
    stray: str
    """Empty if there is none."""
    progress: float
    iou: float

    @property
    def may_be_misplaced(self) -> bool:
        """Not if it lies where it should and lacks some detail, as most answers that are nearly right do."""
        answer, reference = self.answer, self.reference
        counts = [(each.bodies, each.cavities, each.through_holes) for each in (answer, reference)]
        boxes = zip(answer.low + answer.size, reference.low + reference.size, strict=True)
        in_place = self.iou >= _FILLED and all(abs(got - wanted) <= self.tolerance for got, wanted in boxes)
        return counts[0] == counts[1] and not in_place
