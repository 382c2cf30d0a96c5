"""The plate that a CAD answer is measured against."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

CadScorer: TypeAlias = Literal["0.4.0", "0.5.0"]


def _refuse_booleans(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Millimetres = Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False), BeforeValidator(_refuse_booleans)]


class PlateSpec(BaseModel):
    """A box centred on the origin, with a through hole along Z near each corner. Lengths are mm."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str | None = None
    length: Millimetres = Field(description="Along X.")
    width: Millimetres = Field(description="Along Y.")
    thickness: Millimetres = Field(description="Along Z.")
    hole_diameter: Millimetres
    edge_margin: Millimetres = Field(description="From a hole's centre to each of its two nearest edges.")
    hole_count: Literal[4] = 4

    @model_validator(mode="after")
    def _holes_fit(self) -> Self:
        if self.edge_margin <= self.hole_diameter / 2:
            raise ValueError("the holes cross an edge: edge_margin must exceed half of hole_diameter")
        if min(self.pitches) <= self.hole_diameter:
            raise ValueError(
                "the holes overlap: length and width must exceed twice edge_margin plus hole_diameter"
            )
        return self

    @property
    def dimensions(self) -> tuple[float, float, float, float, float]:
        return self.length, self.width, self.thickness, self.hole_diameter, self.edge_margin

    @property
    def pitches(self) -> tuple[float, float]:
        """The distance between hole centres along X and along Y."""
        return self.length - 2 * self.edge_margin, self.width - 2 * self.edge_margin

    @property
    def hole_centres(self) -> list[tuple[float, float]]:
        pitch_x, pitch_y = self.pitches
        return [(x * pitch_x / 2, y * pitch_y / 2) for x in (-1, 1) for y in (-1, 1)]
