"""The `shape` kind: how much of a reference's volume a part fills."""

from collections.abc import Mapping
from typing import Any, ClassVar

from gaugeblock.kinds.base import Fields
from gaugeblock.kinds.referenced import ReferenceKind
from gaugeblock.kinds.shape.feedback import ShapeFeedback
from gaugeblock.kinds.shape.submission import ShapeSubmission


class ShapeKind(ReferenceKind):
    submission = ShapeSubmission
    example: ClassVar[Fields] = {
        "kind": "shape",
        "completion": "result = cq.Workplane().box(10, 10, 9)",
        "reference": {"code": "result = cq.Workplane().box(10, 10, 10)"},
    }
    feedback = ShapeFeedback()
    options = ("reward", "align", "threshold", "variable", "extraction", "language")

    def least_for_a_pass(self, fields: Mapping[str, Any]) -> float:
        if fields.get("reward") == "binary":
            return 1.0
        return float(fields.get("threshold", ShapeSubmission.model_fields["threshold"].default))


KIND = ShapeKind()
