"""The `center_of_mass` check."""

from typing import Literal, Self

from pydantic import model_validator

from gaugeblock.kinds.design.requirement import LengthsRequirement, Question
from gaugeblock.kinds.design.values import Quantity


class CenterOfMass(LengthsRequirement):
    """Where the part balances, in mm."""

    check: Literal["center_of_mass"] = "center_of_mass"
    x: Quantity | None = None
    y: Quantity | None = None
    z: Quantity | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.lengths():
            raise ValueError("should have any of x, y and z")
        return self

    def question(self) -> Question:
        return Question("bulk")

    def lengths(self) -> dict[str, Quantity]:
        return {axis: place for axis in "xyz" if (place := getattr(self, axis)) is not None}
