"""The `through_holes` check."""

from typing import Literal

from gaugeblock.kinds.design.requirement import CountRequirement, Question


class ThroughHoles(CountRequirement):
    """The passages through the material, of any shape."""

    check: Literal["through_holes"] = "through_holes"

    def question(self) -> Question:
        return Question("topology")
