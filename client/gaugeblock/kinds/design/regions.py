"""The spaces that a part must stay in, stay out of, or fill."""

import math
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, WrapValidator, model_validator

from gaugeblock.kinds.design.values import Coordinate, Exact, Point, present, said, said_point
from gaugeblock.references import FORMS, Reference, check_reference


class Box(Exact):
    low: Point
    high: Point

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        for axis, low, high in zip("xyz", self.low, self.high, strict=True):
            if low >= high:
                raise ValueError(
                    f"low should be below high, but {axis} runs from {said(low)} to {said(high)}"
                )
        return self

    def __str__(self) -> str:
        return f"the box from {said_point(self.low)} to {said_point(self.high)}"


class Cylinder(Exact):
    start: Point
    end: Point
    diameter: Annotated[Coordinate, Field(gt=0)]

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if math.dist(self.start, self.end) < 1e-9:
            raise ValueError("start and end should differ")
        return self

    def __str__(self) -> str:
        return f"the cylinder ⌀{said(self.diameter)} from {said_point(self.start)} to {said_point(self.end)}"


class Region(Exact):
    """Holds exactly one of its fields. Any other shape is given as a reference."""

    box: Box | None = None
    cylinder: Cylinder | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.box is None) == (self.cylinder is None):
            raise ValueError("should hold exactly one of box, cylinder, step, code and stl")
        return self

    def __str__(self) -> str:
        return str(self.box or self.cylinder)


def is_reference(region: object) -> bool:
    """Whether it is given as one, by value, name or path. It may still be malformed."""
    if isinstance(region, Mapping):
        return bool(keys := present(region).keys()) and keys <= {*FORMS}
    return not isinstance(region, Region | list | tuple | int | float | None)


def _region(given: object, _: object) -> Region | Reference | str:
    if not is_reference(given):
        return Region.model_validate(given if isinstance(given, Mapping | Region) else {})
    return check_reference(present(given) if isinstance(given, Mapping) else given)


RegionField = Annotated[
    Region | Reference | str,
    WrapValidator(_region),
    Field(description="A box, a cylinder, a reference, or a name in the batch's `references`."),
]
