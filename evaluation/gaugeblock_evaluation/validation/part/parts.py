"""A reference part: a body, and features that touch neither each other nor the spare places."""

import math
from dataclasses import KW_ONLY, dataclass

from gaugeblock_evaluation.validation.part.features import Feature, Step
from gaugeblock_evaluation.validation.part.prisms import Prism
from gaugeblock_evaluation.validation.part.sites import Offset, Point, Site

_DEFAULT_TOLERANCE = 0.001


@dataclass(frozen=True)
class Part:
    """Drawn some tens of units across, with eight tolerances of room round each feature, and then scaled."""

    name: str
    body: str
    lead: Prism
    others: tuple[Feature, ...]
    _: KW_ONLY
    # Two more places, on bare flat face, where the lead feature would fit.
    spare: tuple[Offset, Offset]
    # Of the bounding box, as drawn.
    size: Point
    chiral: bool
    # Whether the body is a solid of revolution about Z.
    turned: bool = False
    scale: float = 1
    stated_tolerance: float | None = None

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.lead, *self.others

    @property
    def diagonal(self) -> float:
        return math.hypot(*self.size)

    @property
    def tolerance(self) -> float:
        """As drawn, like `stated_tolerance`."""
        return self.stated_tolerance or _DEFAULT_TOLERANCE * self.diagonal

    @property
    def bare_site(self) -> Site:
        return self.lead.site.shifted(*self.spare[0])

    def steps(self, without: Feature | None = None) -> list[Step]:
        return [feature.step() for feature in self.features if feature != without]

    def replacing(self, old: Feature, *new: Feature) -> list[Step]:
        return [each.step() for feature in self.features for each in (new if feature == old else [feature])]
