"""The `part` kind: whether a part has every feature of its reference, and nothing else."""

from typing import ClassVar

from gaugeblock.kinds.base import Fields
from gaugeblock.kinds.part.feedback import PartFeedback
from gaugeblock.kinds.part.submission import PartSubmission
from gaugeblock.kinds.referenced import ReferenceKind


class PartKind(ReferenceKind):
    submission = PartSubmission
    example: ClassVar[Fields] = {
        "kind": "part",
        "completion": "result = cq.Workplane().box(40, 30, 5).faces('>Z').hole(7)",
        "reference": {"code": "result = cq.Workplane().box(40, 30, 5).faces('>Z').hole(6.5)"},
        "tolerance": 0.1,
    }
    feedback = PartFeedback()
    options = ("reward", "align", "tolerance", "variable", "extraction", "language")


KIND = PartKind()
