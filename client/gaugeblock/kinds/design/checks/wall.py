"""The `wall` check."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gaugeblock.kinds.design.requirement import Question, Reading, Requirement
from gaugeblock.kinds.design.values import Coordinate, said

_PRECISION = 0.005


class Wall(Requirement):
    """No wall or rib is thinner than `min`, in mm. It is a limit, so it has no tolerance by default."""

    check: Literal["wall"] = "wall"
    min: Annotated[Coordinate, Field(gt=0)]

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self._least <= 0:
            raise ValueError("tolerance should be below min")
        return self

    def question(self) -> Question:
        return Question("thickness", {"least": self._least})

    def holds(self, reading: Reading) -> bool:
        return reading["thinnest"] >= self._least

    def measured(self, reading: Reading) -> str:
        return f"{reading['thinnest']:.4g} mm{reading.where}"

    def wanted(self) -> str:
        return f"at least {said(self.min - (self.tolerance or 0))} mm"

    @property
    def _least(self) -> float:
        return (self.min - (self.tolerance or 0)) * (1 - _PRECISION)
