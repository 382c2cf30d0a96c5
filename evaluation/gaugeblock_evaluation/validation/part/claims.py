"""What the suite asserts: whether each variant is right, and how the rewards of some compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.programs import program

Alignment: TypeAlias = Literal["none", "translate", "rigid", "similar"]
Relation: TypeAlias = Literal["more than", "no less than", "no more than", "about the same as", "at most 0.3"]

_LAZY_CEILING = 0.3
_ABOUT = 0.05
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Variant:
    """Equal if the service would get the same submission, whatever their names."""

    part: Part
    name: str = field(compare=False)
    program: str
    right: bool = False
    align: Alignment = "none"
    # A program, where the reference too is built another way.
    reference: str | None = None

    def submission(self) -> dict[str, Any]:
        stated = self.part.stated_tolerance
        return {
            "kind": "part",
            "completion": self.program,
            "reference": {"code": self.reference or program(self.part, self.part.steps())},
            "align": self.align,
            **({"tolerance": stated * self.part.scale} if stated else {}),
        }


@dataclass(frozen=True)
class Claim:
    """The subject stands in `relation` to the best of its rivals. With none, only its verdict is claimed."""

    family: str
    subject: Variant
    relation: Relation | None = None
    rivals: tuple[Variant, ...] = ()

    @property
    def variants(self) -> tuple[Variant, ...]:
        return self.subject, *self.rivals

    def holds(self, rewards: Sequence[float]) -> bool:
        """Takes a reward for each of `variants`."""
        lead = rewards[0] - max(rewards[1:], default=_LAZY_CEILING)
        match self.relation:
            case "more than":
                return lead > _ROUNDING
            case "no less than":
                return lead >= -_ROUNDING
            case "no more than" | "at most 0.3":
                return lead <= _ROUNDING
            case "about the same as":
                return abs(lead) <= _ABOUT
            case None:
                return True
