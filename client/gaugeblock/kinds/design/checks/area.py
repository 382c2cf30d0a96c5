"""The `area` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import AmountRequirement, Question, Reading


class Area(AmountRequirement):
    """Of the whole surface, cavities included, in mm²."""

    unit = "mm²"

    check: Literal["area"] = "area"

    def question(self) -> Question:
        return Question("area")

    def amount(self, reading: Reading) -> float:
        return reading["area"]
