"""The `volume` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import AmountRequirement, Reading


class Volume(AmountRequirement):
    """Of the material, in mm³."""

    unit = "mm³"

    check: Literal["volume"] = "volume"

    def amount(self, reading: Reading) -> float:
        return reading["volume"]
