"""The `symmetric` check."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from gaugeblock.kinds.design.requirement import Question, Reading, Requirement
from gaugeblock.kinds.design.values import said


def _spelled(plane: object) -> object:
    return "".join(sorted(plane.strip().upper())) if isinstance(plane, str) and len(plane) < 9 else plane


class Symmetric(Requirement):
    """The part mirrors onto itself through the centre of its bounding box."""

    check: Literal["symmetric"] = "symmetric"
    plane: Annotated[Literal["XY", "XZ", "YZ"], BeforeValidator(_spelled)]

    def question(self) -> Question:
        return Question("asymmetry", {"axis": ("YZ", "XZ", "XY").index(self.plane)}, self.millimetres / 10)

    def holds(self, reading: Reading) -> bool:
        return reading["distance"] <= max(self.millimetres, reading["precision"])

    def measured(self, reading: Reading) -> str:
        if self.holds(reading):
            return "symmetric"
        return f"{reading['distance']:.3g} mm from its mirror image{reading.where}"

    def wanted(self) -> str:
        return f"symmetric about {self.plane}, within {said(self.millimetres)} mm"
