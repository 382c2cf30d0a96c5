"""The numbers that requirements hold, when a measured one meets them, and how they are said."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    WrapValidator,
    model_validator,
)

_ROUNDING = 2e-6  # the kernel's, as a share of a value


def _refuse_booleans(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _three(value: object) -> object:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("should be a list of three")
    return value


Number = Annotated[float, Field(ge=-1e18, le=1e18, allow_inf_nan=False), BeforeValidator(_refuse_booleans)]
Positive = Annotated[Number, Field(gt=0)]
Coordinate = Annotated[Number, Field(ge=-1e6, le=1e6)]
Three = BeforeValidator(_three)
Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], Three]


def _has_length(vector: Point) -> Point:
    if math.hypot(*vector) < 1e-9:
        raise ValueError("should point somewhere, so it cannot be all zeros")
    return vector


Direction = Annotated[Point, AfterValidator(_has_length)]


class Exact(BaseModel):
    """Refuses unknown fields, but not null ones, which data sets fill in for the keys of other rows."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return present(given) if isinstance(given, Mapping) else given


def present(fields: Mapping[Any, Any]) -> dict[str, Any]:
    return {
        str(name).encode("utf-8", "replace").decode(): value
        for name, value in fields.items()
        if value is not None
    }


class Range(Exact):
    """Its ends are limits: no tolerance widens them."""

    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("should have a min, a max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({said(self.min)}) is above max ({said(self.max)})")
        return self


_NUMBER = TypeAdapter[float](Number)


def _quantity(value: object, _: object) -> float | Range:
    """Bypasses pydantic's union errors, which would name every branch instead of the field."""
    if isinstance(value, Mapping | Range):
        return Range.model_validate(value)
    if isinstance(value, list | tuple):
        raise ValueError("should be a number, or an object with min and max")
    return _NUMBER.validate_python(value)


Quantity = Annotated[Number | Range, WrapValidator(_quantity)]
Limits: TypeAlias = tuple[float, float]


def limits(quantity: Quantity, tolerance: float = 0) -> Limits:
    """The least and the most that meet it."""
    if isinstance(quantity, Range):
        low = -1e30 if quantity.min is None else quantity.min
        high = 1e30 if quantity.max is None else quantity.max
    else:
        low, high = quantity - tolerance, quantity + tolerance
    return low - _ROUNDING * abs(low), high + _ROUNDING * abs(high)


def meets(value: float, quantity: Quantity, tolerance: float = 0, rounding: float = 0) -> bool:
    low, high = limits(quantity, tolerance)
    return low - rounding <= value <= high + rounding


def _above_zero(quantity: Quantity) -> Quantity:
    if limits(quantity)[1] <= 0:
        raise ValueError("should be above 0")
    return quantity


def _whole(quantity: Quantity) -> Quantity:
    low, high = limits(quantity)
    if max(math.ceil(low), 0) > high:
        raise ValueError("should allow a whole number that is 0 or more")
    return quantity


Amount = Annotated[Quantity, AfterValidator(_above_zero)]
Count = Annotated[Quantity, AfterValidator(_whole)]


def said(value: float) -> str:
    return f"{value + 0.0:.6g}" if abs(value) < 1e6 else f"{value:.0f}"


def said_point(point: Iterable[float]) -> str:
    return f"({', '.join(said(round(each, 4)) for each in point)})"


def wanted(quantity: Quantity, tolerance: float = 0) -> str:
    if not isinstance(quantity, Range):
        return said(quantity) + f" ± {said(tolerance)}" * (tolerance > 0)
    if quantity.min is not None and quantity.max is not None:
        return f"{said(quantity.min)} to {said(quantity.max)}"
    return (
        f"at least {said(quantity.min)}" if quantity.min is not None else f"at most {said(quantity.max or 0)}"
    )
