"""The `keep_out` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import RegionRequirement


class KeepOut(RegionRequirement):
    """No material reaches into the region, however thin."""

    demand, kept, breach = "no material in {}", "clear", "material {} inside"

    check: Literal["keep_out"] = "keep_out"
