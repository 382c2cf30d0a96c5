"""Features that are an outline sunk into a face or raised from it: holes, pockets, slots, bosses and ribs."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal, TypeAlias

from gaugeblock_evaluation.validation.part.features import Axis, Placed, Step
from gaugeblock_evaluation.validation.part.sites import Offset, Site, number, numbers

Extent: TypeAlias = Literal["through", "blind", "raised", "sealed"]

# Tools reach this far past a face, so that no boolean rests on faces that coincide.
OVERSHOOT = 0.5


@dataclass(frozen=True)
class Prism(Placed):
    extent: Extent
    depth: float
    _: KW_ONLY
    pattern: tuple[Offset, ...] = ((0, 0),)
    # Whether the whole outline lies on one flat face, so that a lid over it would seal it.
    flush: bool = True

    outline_dimensions: ClassVar[tuple[str, ...]] = ()
    has_seam: ClassVar[bool] = False

    @abstractmethod
    def outline(self) -> str:
        """Calls that draw it on a workplane."""

    @property
    def dimensions(self) -> tuple[str, ...]:
        return self.outline_dimensions + (() if self.extent == "through" else ("depth",))

    @property
    def axes(self) -> tuple[Axis, ...]:
        return "x", "y"

    @property
    def span(self) -> tuple[float, float]:
        """Where its tool starts and ends along the site's normal."""
        return {
            "through": (-self.depth - OVERSHOOT, OVERSHOOT),
            "blind": (-self.depth, OVERSHOOT),
            "raised": (-OVERSHOOT, self.depth),
            "sealed": (-self.depth, 0),
        }[self.extent]

    def step(self, seam: float = 0) -> Step:
        return Step("fuse" if self.extent == "raised" else "cut", self.solids(*self.span, seam))

    def solids(self, low: float, high: float, seam: float = 0) -> tuple[str, ...]:
        return tuple(
            f"{site.shifted(z=low).workplane()}.{self.outline()}.extrude({number(high - low)}).val()"
            for site in self._sites(seam)
        )

    def _sites(self, seam: float) -> list[Site]:
        return [self.site.shifted(*offset).turned(seam if self.has_seam else 0) for offset in self.pattern]


@dataclass(frozen=True)
class Round(Prism):
    diameter: float

    outline_dimensions: ClassVar[tuple[str, ...]] = ("diameter",)
    has_seam = True

    def outline(self) -> str:
        return f"circle({number(self.diameter / 2)})"


@dataclass(frozen=True)
class Counterbore(Round):
    head_diameter: float
    head_depth: float

    @property
    def dimensions(self) -> tuple[str, ...]:
        return *super().dimensions, "head_diameter", "head_depth"

    def step(self, seam: float = 0) -> Step:
        head = Round(self.name, self.site, "blind", self.head_depth, self.head_diameter, pattern=self.pattern)
        return Step("cut", super().step(seam).code + head.step(seam).code)


@dataclass(frozen=True)
class Countersink(Round):
    """Of 90 degrees."""

    head_diameter: float

    @property
    def dimensions(self) -> tuple[str, ...]:
        return *super().dimensions, "head_diameter"

    def step(self, seam: float = 0) -> Step:
        bore, head, (low, high) = self.diameter / 2, self.head_diameter / 2, self.span
        profile = [(0, low), (bore, low), (bore, bore - head), (head + high, high), (0, high)]
        points = ", ".join(numbers(*point) for point in profile)
        tool = f'cq.Workplane("XZ").polyline([{points}]).close().revolve().val()'
        places = (f"{site.workplane()}.plane.location" for site in self._sites(seam))
        return Step("cut", tuple(f"{tool}.moved({place})" for place in places))


@dataclass(frozen=True)
class Annulus(Prism):
    diameter: float
    width: float

    outline_dimensions = ("diameter", "width")
    has_seam = True

    def outline(self) -> str:
        return ".".join(f"circle({number((self.diameter + way * self.width) / 2)})" for way in (1, -1))


@dataclass(frozen=True)
class Hexagon(Prism):
    diameter: float

    outline_dimensions = ("diameter",)

    def outline(self) -> str:
        return f"polygon(6, {number(self.diameter)}, circumscribed=True)"


@dataclass(frozen=True)
class Rectangle(Prism):
    length: float
    width: float
    corner: float = 0

    outline_dimensions: ClassVar[tuple[str, ...]] = ("width", "length")

    def outline(self) -> str:
        plain = f"rect{numbers(self.length - 2 * self.corner, self.width - 2 * self.corner)}"
        return f"{plain}.offset2D({number(self.corner)})" if self.corner else plain


@dataclass(frozen=True)
class Channel(Rectangle):
    """Runs out of the part, or into its walls, at both ends, so its length never shows."""

    _: KW_ONLY
    flush: bool = False

    outline_dimensions = ("width",)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return ("y",)


@dataclass(frozen=True)
class Slot(Prism):
    length: float
    width: float

    outline_dimensions = ("width", "length")

    def outline(self) -> str:
        return f"slot2D{numbers(self.length, self.width)}"


@dataclass(frozen=True)
class Lettering(Prism):
    """In whichever font the service has: the reference is written with the same one."""

    text: str
    size: float

    def outline(self) -> str:
        return f"text({self.text!r}, {number(self.size)}, {number(self.depth + OVERSHOOT)}, combine=False)"

    def solids(self, low: float, high: float, seam: float = 0) -> tuple[str, ...]:
        return (f"{self.site.shifted(z=low).workplane()}.{self.outline()}.val()",)
