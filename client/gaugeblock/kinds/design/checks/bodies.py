"""The `bodies` check."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from gaugeblock.kinds.design.requirement import CountRequirement, Question
from gaugeblock.kinds.design.values import Count, limits


def _some(count: Count) -> Count:
    if limits(count)[1] < 1:
        raise ValueError("should allow at least one body")
    return count


class Bodies(CountRequirement):
    """The separate pieces of material. Solids that touch or overlap are one."""

    check: Literal["bodies"] = "bodies"
    value: Annotated[Count, AfterValidator(_some)]

    def question(self) -> Question:
        return Question("topology")
