"""What the service says about a submission."""

import contextlib
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from gaugeblock.errors import InvalidSubmission, Unavailable
from gaugeblock.submissions import Labels, kind_of

# No two shapes in a unit box can do worse, and no shape that was built is reported as worse.
WORST_CHAMFER = 6.0
UNBUILT_SHAPE_METRICS = {
    "built": 0.0,
    "valid": 0.0,
    "iou": 0.0,
    "chamfer": WORST_CHAMFER,
    "volume_ratio": 0.0,
    "topology_matches": 0.0,
}


class Check(BaseModel):
    name: str
    passed: bool
    detail: str


class Timing(BaseModel):
    queued_ms: float = 0.0
    run_ms: float = 0.0


class Result(BaseModel):
    """A reward with its reasons, or the reason that there is none."""

    id: str | None = None
    kind: str | None = None
    status: Literal["scored", "invalid", "unavailable"]
    reward: float | None = Field(description="Null unless the status is `scored`.")
    outcome: str | None = None
    scorer: str | None = None
    detail: str = ""
    checks: list[Check] = Field(default_factory=list)
    metrics: dict[str, float] = Field(default_factory=dict)
    measured: dict[str, Any] | None = None
    fingerprint: str | None = Field(
        default=None, description="Names the kernel and limits behind the result."
    )
    cached: bool = False
    timing: Timing = Field(default_factory=Timing)
    metadata: dict[str, Any] | None = None

    @classmethod
    def unscored(cls, submission: object, status: Literal["invalid", "unavailable"], detail: str) -> Self:
        """A result with no reward, echoing whichever of the submission's labels are sound."""
        fields = dict(submission) if isinstance(submission, Mapping | BaseModel) else {}
        labels = {}
        for name in Labels.model_fields:
            with contextlib.suppress(ValidationError):
                labels[name] = getattr(Labels.model_validate({name: fields.get(name)}), name)
        return cls(kind=kind_of(fields), status=status, reward=None, detail=detail, **labels)

    @property
    def failed_checks(self) -> list[str]:
        return [check.name for check in self.checks if not check.passed]

    @property
    def bad_reference(self) -> bool:
        """Whether it is invalid for its reference's sake, as any other answer to it would be."""
        return self.status == "invalid" and self.detail.startswith(("reference:", "reference."))

    def raise_for_status(self) -> Self:
        if self.status == "invalid":
            raise InvalidSubmission(self.detail)
        if self.status == "unavailable":
            raise Unavailable(self.detail)
        return self
