"""The `mass` check."""

from typing import Literal

from pydantic import Field

from gaugeblock.kinds.design.requirement import AmountRequirement, Reading
from gaugeblock.kinds.design.values import Positive


class Mass(AmountRequirement):
    """In g."""

    unit = "g"

    check: Literal["mass"] = "mass"
    density: Positive = Field(description="In g/cm³.")

    def amount(self, reading: Reading) -> float:
        return reading["volume"] / 1000 * self.density
