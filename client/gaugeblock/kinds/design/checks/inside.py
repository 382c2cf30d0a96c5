"""The `inside` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import RegionRequirement


class Inside(RegionRequirement):
    """No material lies outside the region."""

    demand, kept, breach = "no material outside {}", "all inside", "material {} outside"

    check: Literal["inside"] = "inside"
