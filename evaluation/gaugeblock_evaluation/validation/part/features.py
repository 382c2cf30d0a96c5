"""What every feature can do, and the ones that follow an edge or go round an axis."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

from gaugeblock_evaluation.validation.part.sites import Point, Site, number, numbers

Axis: TypeAlias = Literal["x", "y", "z"]
Operation: TypeAlias = Literal["finish", "fuse", "cut", "include"]


@dataclass(frozen=True)
class Step:
    """`finish` holds calls on the part. The others hold shapes, which `include` adds with no boolean."""

    operation: Operation
    code: tuple[str, ...]


@dataclass(frozen=True)
class Feature(ABC):
    name: str

    @property
    @abstractmethod
    def dimensions(self) -> tuple[str, ...]:
        """The fields whose change is a change of shape."""

    @abstractmethod
    def step(self, seam: float = 0) -> Step:
        """With round faces starting `seam` degrees further on."""

    def resized(self, dimension: str, by: float) -> Self:
        change: dict[str, Any] = {dimension: getattr(self, dimension) + by}
        return replace(self, **change)


@dataclass(frozen=True)
class Placed(Feature):
    site: Site

    @property
    @abstractmethod
    def axes(self) -> tuple[Axis, ...]:
        """The site's axes along which a move is a change of shape."""

    def moved(self, axis: Axis, by: float) -> Self:
        return replace(self, site=self.site.shifted(**{str(axis): by}))


@dataclass(frozen=True)
class Band(Placed):
    """A groove or collar round the normal. Its tool ends at `clearance`, a diameter that never shows."""

    diameter: float
    width: float
    clearance: float
    operation: Literal["cut", "fuse"] = "cut"

    @property
    def dimensions(self) -> tuple[str, ...]:
        return "diameter", "width"

    @property
    def axes(self) -> tuple[Axis, ...]:
        return ("z",)

    def step(self, seam: float = 0) -> Step:
        start = self.site.shifted(z=-self.width / 2).turned(seam).workplane()
        ring = f"circle({number(self.diameter / 2)}).circle({number(self.clearance / 2)})"
        return Step(self.operation, (f"{start}.{ring}.extrude({number(self.width)}).val()",))


@dataclass(frozen=True)
class Fillet(Feature):
    midpoints: tuple[Point, ...]
    radius: float

    @property
    def dimensions(self) -> tuple[str, ...]:
        return ("radius",)

    def step(self, seam: float = 0) -> Step:
        return Step("finish", (f"fillet({number(self.radius)}, {_edges(self.midpoints)})",))


@dataclass(frozen=True)
class Chamfer(Feature):
    midpoints: tuple[Point, ...]
    leg: float

    @property
    def dimensions(self) -> tuple[str, ...]:
        return ("leg",)

    def step(self, seam: float = 0) -> Step:
        return Step("finish", (f"chamfer({number(self.leg)}, None, {_edges(self.midpoints)})",))


def _edges(midpoints: tuple[Point, ...]) -> str:
    return f"edges_at({', '.join(numbers(*point) for point in midpoints)})"
