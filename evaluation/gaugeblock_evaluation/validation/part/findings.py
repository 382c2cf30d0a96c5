"""What a run found, for the reward and for IoU in its place."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, computed_field

Error: TypeAlias = Literal["not built", "false pass", "false rejection", "misordered"]

ORDERINGS_WANTED = 0.99


class Errors(BaseModel):
    false_pass: int = 0
    false_rejection: int = 0
    misordered: int = 0


class Counts(BaseModel):
    """A variant counts once, in the first family that uses it. A pair counts if all its variants built."""

    variants: int = 0
    wrong: int = 0
    right: int = 0
    not_built: int = 0
    pairs: int = 0
    reward: Errors = Field(default_factory=Errors)
    iou: Errors = Field(default_factory=Errors)

    @property
    def sound(self) -> bool:
        held = self.pairs - self.reward.misordered
        verdicts_right = not (self.reward.false_pass or self.reward.false_rejection or self.not_built)
        return verdicts_right and held >= ORDERINGS_WANTED * self.pairs


class PropertyCounts(Counts):
    families: dict[str, Counts] = Field(default_factory=dict)


class Scored(BaseModel):
    variant: str
    align: str
    outcome: str
    reward: float | None
    iou: float | None
    detail: str
    program: str


class Mistake(BaseModel):
    """`scored` holds the variant at fault, and then any that it was compared with."""

    error: Error
    part: str
    family: str
    wanted: str
    scored: list[Scored]
    tolerance: float | None
    reference: str


class Findings(Counts):
    parts: list[str] = Field(default_factory=list)
    properties: dict[str, PropertyCounts] = Field(default_factory=dict)
    mistakes: list[Mistake] = Field(default_factory=list)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(counts.sound for counts in self.properties.values())

    def rows(self, property_name: str, family: str) -> tuple[Counts, ...]:
        """All the counts that a case adds to."""
        of_property = self.properties.setdefault(property_name, PropertyCounts())
        return self, of_property, of_property.families.setdefault(family, Counts())
