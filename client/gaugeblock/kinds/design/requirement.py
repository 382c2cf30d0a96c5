"""What every check has, and the families that several checks belong to."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, WrapValidator

from gaugeblock.kinds.design.regions import Region, RegionField
from gaugeblock.kinds.design.values import (
    Amount,
    Count,
    Exact,
    Number,
    Positive,
    Quantity,
    Range,
    meets,
    said,
    said_point,
    wanted,
)
from gaugeblock.text import printable

LENGTH_TOLERANCE = 0.1
_ROUNDING_MM = 1e-5


class Question(NamedTuple):
    """What a check needs to have measured."""

    measurement: str
    """A module in `gaugeblock_workers.design.measurements`."""
    arguments: Mapping[str, Any] = {}
    deflection: float | None = None
    """How far the mesh may stray from an edge, in mm, if the usual mesh is too coarse."""


@dataclass(frozen=True)
class Reading:
    """The answer to a question."""

    values: dict[str, float] = field(default_factory=dict)
    places: list[tuple[float, float, float]] = field(default_factory=list)
    """Where the part is at its worst."""
    note: str = ""
    problem: str = ""
    """Why it could not be measured, which fails the requirement."""

    def __getitem__(self, name: str) -> float:
        return self.values.get(name, math.nan)

    @property
    def where(self) -> str:
        return f" at {said_point(self.places[0])}" if self.places else ""


def _name(given: object) -> object:
    """A name such as 608 is a number to YAML."""
    if isinstance(given, int | float | str) and not isinstance(given, bool):
        return printable(str(given), 1000).strip() or None
    return given


Tolerance = Annotated[Number, Field(ge=0)]


class Requirement(Exact):
    """Each check narrows `check` to its own name, and adds its fields."""

    # The name is a default for Python's sake. JSON must give it.
    model_config = ConfigDict(
        json_schema_extra=lambda schema: schema.setdefault("required", []).append("check")
    )

    check: str
    name: Annotated[Annotated[str, Field(max_length=120)] | None, BeforeValidator(_name)] = None
    weight: Annotated[Positive, Field(ge=1e-3, le=1e6)] = 1
    gate: bool = Field(default=False, description="Whether failing it drops the reward to 0.05.")
    tolerance: Tolerance | None = Field(default=None, description="In the unit of what is measured.")

    @abstractmethod
    def question(self) -> Question: ...

    @abstractmethod
    def holds(self, reading: Reading) -> bool: ...

    @abstractmethod
    def measured(self, reading: Reading) -> str: ...

    @abstractmethod
    def wanted(self) -> str: ...

    @property
    def millimetres(self) -> float:
        """Its tolerance, if what it measures is a length."""
        return LENGTH_TOLERANCE if self.tolerance is None else self.tolerance


class LengthsRequirement(Requirement):
    @abstractmethod
    def lengths(self) -> dict[str, Quantity]:
        """By the names that the reading has for them."""

    def holds(self, reading: Reading) -> bool:
        lengths = self.lengths().items()
        return all(meets(reading[name], length, self.millimetres, _ROUNDING_MM) for name, length in lengths)

    def measured(self, reading: Reading) -> str:
        return ", ".join(f"{name} {said(round(reading[name], 5))}" for name in self.lengths()) + " mm"

    def wanted(self) -> str:
        lengths = self.lengths().items()
        return ", ".join(f"{name} {wanted(length, self.millimetres)}" for name, length in lengths) + " mm"


Percentage = Annotated[str, Field(pattern=r"^[0-9]{1,2}(\.[0-9]{1,6})? ?%$")]


def _share_or_amount(given: object, validate: Any) -> Any:
    try:
        return validate(given)
    except ValueError:
        raise ValueError("should be a number that is 0 or more, or a share such as '2%'") from None


class AmountRequirement(Requirement):
    unit: ClassVar[str]

    value: Amount
    tolerance: Annotated[Tolerance | Percentage | None, WrapValidator(_share_or_amount)] = Field(  # type: ignore[assignment]
        default=None, description="In the value's unit, or a share such as '2%'. By default 1%."
    )

    @abstractmethod
    def amount(self, reading: Reading) -> float: ...

    def question(self) -> Question:
        return Question("bulk")

    def holds(self, reading: Reading) -> bool:
        return meets(self.amount(reading), self.value, self._leeway)

    def measured(self, reading: Reading) -> str:
        return f"{said(self.amount(reading))} {self.unit}"

    def wanted(self) -> str:
        return f"{wanted(self.value, self._leeway)} {self.unit}"

    @property
    def _leeway(self) -> float:
        tolerance = "1%" if self.tolerance is None else self.tolerance
        if not isinstance(tolerance, str):
            return tolerance
        return 0 if isinstance(self.value, Range) else self.value * float(tolerance[:-1]) / 100


class CountRequirement(Requirement):
    """Its reading has the count under the check's own name."""

    value: Count

    def holds(self, reading: Reading) -> bool:
        return meets(reading[self.check], self.value, self.tolerance or 0)

    def measured(self, reading: Reading) -> str:
        return said(reading[self.check])

    def wanted(self) -> str:
        return wanted(self.value, self.tolerance or 0)


class RegionRequirement(Requirement):
    demand: ClassVar[str]
    kept: ClassVar[str]
    breach: ClassVar[str]
    """With a place for how far it goes."""

    region: RegionField

    def question(self) -> Question:
        region = self.region.model_dump(exclude_none=True) if isinstance(self.region, Region) else self.region
        arguments = {"rule": self.check, "region": region, "tolerance": self.millimetres}
        return Question("trespass", arguments, self.millimetres / 10)

    def holds(self, reading: Reading) -> bool:
        return reading["depth"] <= reading["allowed"]

    def measured(self, reading: Reading) -> str:
        if self.holds(reading):
            return self.kept
        return self.breach.format(f"{reading['depth']:.3g} mm") + reading.where

    def wanted(self) -> str:
        region = self.region if isinstance(self.region, Region) else "the region"
        return f"{self.demand.format(region)}, within {said(self.millimetres)} mm"
