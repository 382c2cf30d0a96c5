"""The `shape` kind: how much of a reference's volume a part fills."""

from typing import ClassVar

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
    options = ("reward", "align", "threshold", "variable")


KIND = ShapeKind()
