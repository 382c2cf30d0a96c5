"""The part of a CAD result's `measured` that labels and drawings use."""

from pydantic import BaseModel, ConfigDict


class Bore(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    x: float
    y: float
    diameter: float


class Measured(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    size: tuple[float, float, float]
    min: tuple[float, float, float]
    holes: list[Bore] = []
    partial_bores: list[Bore] = []
    side_bores: int = 0

    @property
    def bores(self) -> list[Bore]:
        return self.holes + self.partial_bores
