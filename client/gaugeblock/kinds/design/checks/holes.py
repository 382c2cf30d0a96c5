"""The `holes` check."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from gaugeblock.kinds.design.requirement import Question, Reading, Requirement
from gaugeblock.kinds.design.values import (
    Amount,
    Count,
    Direction,
    Point,
    limits,
    meets,
    said,
    said_point,
    wanted,
)

_MOST_PLACES, _PLACES_SAID = 4096, 8


class Holes(Requirement):
    """So many full, unobstructed bores. The tolerance is for diameters, depths and places."""

    check: Literal["holes"] = "holes"
    diameter: Amount
    count: Count
    axis: Direction | None = None
    at: list[Point] = Field(default=[], max_length=_MOST_PLACES, description="A point on each hole's axis.")
    through: bool | None = None
    depth: Amount | None = Field(default=None, description="The length of the bore's wall.")

    @field_validator("at", mode="before")
    @classmethod
    def _holds_points(cls, given: object) -> object:
        if isinstance(given, list | tuple) and given and isinstance(given[0], int | float):
            raise ValueError("should be a list of points, such as [[15, 0, 0]], even for one hole")
        return given

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if len(self.at) > limits(self.count)[1]:
            raise ValueError(f"at has {len(self.at)} points, but count is {wanted(self.count)}")
        return self

    def question(self) -> Question:
        tolerance = self.millimetres
        sizes = {
            "diameter": limits(self.diameter, tolerance),
            "depth": self.depth and limits(self.depth, tolerance),
        }
        places = {
            "at": self.at,
            "only_there": bool(self.at) and len(self.at) == self.count,
            "tolerance": tolerance,
        }
        return Question("holes", {**sizes, **places, "axis": self.axis, "through": self.through})

    def holds(self, reading: Reading) -> bool:
        return meets(reading["count"], self.count) and reading["placed"] == len(self.at)

    def measured(self, reading: Reading) -> str:
        found = f"{said(reading['count'])} found"
        return f"{found}; {reading.note}" if reading.note and not self.holds(reading) else found

    def wanted(self) -> str:
        more = len(self.at) - _PLACES_SAID
        words = (
            f"{wanted(self.count)} with diameter {wanted(self.diameter, self.millimetres)} mm",
            {True: "through", False: "blind", None: ""}[self.through],
            f"{wanted(self.depth, self.millimetres)} mm deep" if self.depth else "",
            f"along {said_point(self.axis)}" if self.axis else "",
            f"at {', '.join(map(said_point, self.at[:_PLACES_SAID]))}" if self.at else "",
            f"and {more} more places" if more > 0 else "",
        )
        return ", ".join(filter(None, words))
