"""A reply, and the shape that its part should fill."""

from typing import Literal, TypeAlias

from pydantic import Field

from gaugeblock.fields import (
    BaseSubmission,
    CompletionField,
    DrawingField,
    ExtractionField,
    LanguageField,
    ReferenceField,
    VariableField,
)
from gaugeblock.modes import RewardMode

Alignment: TypeAlias = Literal["none", "unit-box"]


class ShapeSubmission(BaseSubmission):
    """A reply holding a CAD program, to be compared with a reference shape."""

    kind: Literal["shape"] = "shape"
    completion: CompletionField
    reference: ReferenceField = Field(description="An object, or a name in the batch's `references`.")
    align: Alignment = "none"
    threshold: float = Field(default=0.99, ge=0, le=1, allow_inf_nan=False, description="The IoU for a pass.")
    variable: VariableField = None
    reward: RewardMode = "continuous"
    scorer: Literal["1"] = "1"
    drawing: DrawingField = False
    extraction: ExtractionField = "auto"
    language: LanguageField = None
