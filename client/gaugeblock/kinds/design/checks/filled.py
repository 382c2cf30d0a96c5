"""The `filled` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import RegionRequirement


class Filled(RegionRequirement):
    """The region is all material."""

    demand, kept, breach = "only material in {}", "filled", "a gap {} inside"

    check: Literal["filled"] = "filled"
