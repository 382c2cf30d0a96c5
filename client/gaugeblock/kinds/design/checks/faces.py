"""The `faces` check."""

from typing import Literal, Self

from pydantic import model_validator

from gaugeblock.kinds.design.requirement import CountRequirement, Question, Reading
from gaugeblock.kinds.design.values import Amount, limits, meets, wanted


class Faces(CountRequirement):
    """So many faces of a type, once split faces are joined. The tolerance is for the radius."""

    check: Literal["faces"] = "faces"
    type: Literal["plane", "cylinder", "cone", "sphere", "torus", "other"]
    radius: Amount | None = None

    @model_validator(mode="after")
    def _radius_applies(self) -> Self:
        if self.radius and self.type not in ("cylinder", "sphere", "torus"):
            raise ValueError("radius is only for a cylinder, a sphere or the tube of a torus")
        return self

    def question(self) -> Question:
        radius = self.radius and limits(self.radius, self.millimetres)
        return Question("faces", {"form": self.type, "radius": radius})

    def holds(self, reading: Reading) -> bool:
        return meets(reading["faces"], self.value)

    def wanted(self) -> str:
        radius = f" with radius {wanted(self.radius, self.millimetres)} mm" if self.radius else ""
        return f"{wanted(self.value)} of type {self.type}{radius}"
