"""What every feature can do, and one that has its sizes and its place."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from gaugeblock.tasks.dice import Dice
from gaugeblock.tasks.parts.sites import AXES, Edges, Face, Round, Sizes, Span

Box: TypeAlias = Sequence[Span]
SiteT = TypeVar("SiteT", Face, Round, Edges)


@dataclass(frozen=True)
class Placed(Generic[SiteT]):
    feature: "Feature[SiteT]"
    site: SiteT
    turn: int
    """Quarter turns, for a feature that can point more than one way."""
    sizes: Sizes
    at: Mapping[int, float]
    """Its centre, along each of the site's axes."""

    def __getitem__(self, size: str) -> float:
        return self.sizes[size]

    @property
    def lengthwise(self) -> str:
        return AXES[self.site.axes[self.turn % 2]]

    @property
    def crosswise(self) -> str:
        return AXES[self.site.axes[1 - self.turn % 2]]


class Feature(ABC, Generic[SiteT]):
    name: ClassVar[str]
    goes_on: ClassVar[type[Any]]
    round_part: ClassVar[str] = ""
    """What its `diameter` is of, if it has another."""

    def spoken(self, size: str) -> str:
        return f"{self.round_part} {size}".strip() if size in ("diameter", "radius") else size

    @abstractmethod
    def draw(self, dice: Dice, site: SiteT) -> Sizes:
        """Sizes that are likely to be sound, by the names that a prompt gives them."""

    @abstractmethod
    def is_sound(self, placed: Placed[SiteT]) -> bool: ...

    @abstractmethod
    def boxes(self, placed: Placed[SiteT]) -> Sequence[Box]:
        """The space that it takes, along X, Y and Z."""

    @abstractmethod
    def words(self, placed: Placed[SiteT]) -> str:
        """All of its shape but the numbers."""

    @abstractmethod
    def code(self, placed: Placed[SiteT]) -> str: ...
