"""A reply, and the very part that it should build."""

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
from gaugeblock.tasks.specs import Millimetres

PartAlignment: TypeAlias = Literal["none", "translate", "rigid", "similar"]


class PartSubmission(BaseSubmission):
    """A reply holding a CAD program, to be compared with a reference feature by feature."""

    kind: Literal["part"] = "part"
    completion: CompletionField
    reference: ReferenceField = Field(description="STEP or code, or a name in the batch's `references`.")
    tolerance: Millimetres | None = Field(
        default=None, description="A distance in mm. By default, 0.001 of the reference's diagonal."
    )
    align: PartAlignment = "none"
    variable: VariableField = None
    reward: RewardMode = "continuous"
    scorer: Literal["1"] = "1"
    drawing: DrawingField = False
    extraction: ExtractionField = "final"
    language: LanguageField = None
