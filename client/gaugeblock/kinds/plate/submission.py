"""A reply, and the plate that it should build."""

from typing import Annotated, Literal

from pydantic import Field, WrapValidator

from gaugeblock.fields import BaseSubmission, CompletionField, DrawingField, ExtractionField
from gaugeblock.modes import RewardMode
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock.tasks.specs import CadScorer, PlateSpec
from gaugeblock.text import utf8


def resolve_spec(spec: object) -> PlateSpec:
    """A spec from an object, the same as JSON text, or a bundled id."""
    if not isinstance(spec, str):
        return PlateSpec.model_validate(spec)
    text = spec.strip()
    if text.startswith("{"):
        return PlateSpec.model_validate_json(utf8(text))
    try:
        return spec_by_id(text)
    except KeyError:
        raise ValueError(f"{text[:40]!r} is not a bundled spec id, such as 'plate-01'") from None


SpecField = Annotated[PlateSpec | str, WrapValidator(lambda value, _: resolve_spec(value))]


class CadSubmission(BaseSubmission):
    """A reply holding CadQuery code, to be measured against a plate."""

    kind: Literal["cad"] = "cad"
    completion: CompletionField
    spec: SpecField = Field(description="An object, the same as JSON text, or a bundled id.")
    scorer: CadScorer = "0.4.0"
    reward: RewardMode = "continuous"
    extraction: ExtractionField = "auto"
    drawing: DrawingField = False

    @property
    def plate(self) -> PlateSpec:
        return resolve_spec(self.spec)
