"""How a feature's sizes and place are stated, and so what follows when the body changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gaugeblock.tasks.dice import n
from gaugeblock.tasks.parts.placed import Feature, Placed
from gaugeblock.tasks.parts.sites import AXES, Body, Face, Round, Site, Sizes


class Derivation(NamedTuple):
    """Another way to state a size: as `offset + factor * size`."""

    name: str
    offset: float
    factor: float
    ties: bool = False
    """Whether the size then follows the body."""


def derivation(size: str, feature: Feature[Any], site: Site, sizes: Sizes) -> Derivation | None:
    if size == "diameter":
        return Derivation("radius", 0, 0.5)
    if size == "pitch":
        return Derivation(
            "distance from the first hole's centre to the last's", 0, sizes["number of holes"] - 1
        )
    if size == "depth" and isinstance(site, Face) and site.through:
        return Derivation("thickness of material left under its floor", site.depth, -1, ties=True)
    if size == "depth" and isinstance(site, Round) and feature.name == "groove":
        return Derivation("root diameter", 2 * site.radius, -2, ties=True)
    if size == "height" and isinstance(site, Face):
        return Derivation(f"{AXES[site.axis]} coordinate of its free end", site.level, site.sign, ties=True)
    return None


class Anchor(NamedTuple):
    """A place along one axis."""

    axis: int
    offset: float
    source: str | int | None = None
    """A datum of the body, or an earlier feature by its index, or else the origin."""

    def level(self, body: Body, earlier: Sequence[Placed[Any]]) -> float:
        if isinstance(self.source, int):
            return earlier[self.source].at[self.axis] + self.offset
        datum = next((each for each in body.datums if each.name == self.source), None)
        return datum.level + datum.inwards * self.offset if datum else self.offset

    def __str__(self) -> str:
        axis = AXES[self.axis]
        if self.source is None:
            return f"at {axis} = {n(self.offset)}"
        if isinstance(self.source, str):
            return f"{n(self.offset)} mm along {axis} inwards from {self.source}"
        if not self.offset:
            return f"at the same {axis} as the centre of {tag(self.source)}"
        return (
            f"{n(abs(self.offset))} further along {'+-'[self.offset < 0]}{axis} than the centre of "
            f"{tag(self.source)}"
        )


@dataclass(frozen=True)
class Rule:
    feature: Feature[Any]
    site: str
    turn: int
    stated: Sizes
    """Each size's value as a prompt gives it, which for one in `derived` is another number."""
    derived: frozenset[str]
    anchors: Sequence[Anchor]

    def on(self, body: Body, earlier: Sequence[Placed[Any]]) -> Placed[Any]:
        site: Any = next(each for each in body.sites if each.name == self.site)
        sizes = dict(self.stated)
        for size, way in self.derivations(site).items():
            sizes[size] = (sizes[size] - way.offset) / way.factor
        at = {anchor.axis: anchor.level(body, earlier) for anchor in self.anchors}
        return Placed(self.feature, site, self.turn, sizes, at)

    def derivations(self, site: Site) -> Mapping[str, Derivation]:
        ways = {size: derivation(size, self.feature, site, self.stated) for size in self.derived}
        return {size: way for size, way in ways.items() if way}


def tag(index: int) -> str:
    return f"F{index + 1}"
