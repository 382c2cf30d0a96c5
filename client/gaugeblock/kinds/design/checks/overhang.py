"""The `overhang` check."""

from typing import Annotated, Literal

from pydantic import Field

from gaugeblock.kinds.design.requirement import Question, Reading, Requirement
from gaugeblock.kinds.design.values import Direction, Number, said, said_point

_PRECISION = 0.1  # degrees


class Overhang(Requirement):
    """Nothing needs support when printed. An upright wall leans by 0 degrees, and a ceiling by 90."""

    check: Literal["overhang"] = "overhang"
    max: Annotated[Number, Field(ge=0, le=90)]
    direction: Direction = Field(default=(0, 0, 1), description="Up from the bed.")

    def question(self) -> Question:
        return Question("overhang", {"up": self.direction, "most": self._most})

    def holds(self, reading: Reading) -> bool:
        return reading["angle"] <= self._most

    def measured(self, reading: Reading) -> str:
        return f"{reading.note or said(round(reading['angle'], 2)) + '°'}{reading.where}"

    def wanted(self) -> str:
        return f"at most {said(self.max + (self.tolerance or 0))}° from {said_point(self.direction)}"

    @property
    def _most(self) -> float:
        return self.max + (self.tolerance or 0) + _PRECISION
