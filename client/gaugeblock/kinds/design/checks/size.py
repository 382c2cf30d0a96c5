"""The `size` check."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gaugeblock.kinds.design.requirement import LengthsRequirement, Question
from gaugeblock.kinds.design.values import Amount, Quantity, Three, limits


class Size(LengthsRequirement):
    """The sides of the bounding box, in mm."""

    check: Literal["size"] = "size"
    x: Amount | None = None
    y: Amount | None = None
    z: Amount | None = None
    sorted: Annotated[tuple[Amount, Amount, Amount], Three] | None = Field(
        default=None, description="Longest first, for a part that may lie along any axis."
    )

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if bool(self.sorted) == bool(self.x or self.y or self.z):
            raise ValueError("should have either any of x, y and z, or sorted")
        spans = [limits(side, self.millimetres) for side in self.sorted or ()]
        if any(shorter[0] > longer[1] for at, longer in enumerate(spans) for shorter in spans[at:]):
            raise ValueError("sorted should have the longest side first")
        return self

    def question(self) -> Question:
        return Question("extent")

    def lengths(self) -> dict[str, Quantity]:
        if self.sorted:
            return dict(zip(("longest", "middle", "shortest"), self.sorted, strict=True))
        return {axis: side for axis in "xyz" if (side := getattr(self, axis))}
