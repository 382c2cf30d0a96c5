"""What the service says about a submission."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from gaugeblock import migrations
from gaugeblock.drawings import drawing_in
from gaugeblock.errors import FieldError, InvalidFields, InvalidSubmission, Unavailable
from gaugeblock.fields import Labels
from gaugeblock.kinds import registry
from gaugeblock.kinds.shape.feedback import UNBUILT_SHAPE_METRICS, WORST_CHAMFER

# The two constants were released from here.
__all__ = ["UNBUILT_SHAPE_METRICS", "WORST_CHAMFER", "Check", "Result", "Timing"]

_Error = Annotated[FieldError, PlainSerializer(FieldError._asdict, dict[str, str])]


class _Growing(BaseModel):
    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle from an earlier release lacks the later fields."""
        super().__setstate__(state)
        for name, field in type(self).model_fields.items():
            vars(self).setdefault(name, field.get_default(call_default_factory=True))


class Check(_Growing):
    name: str
    passed: bool
    detail: str
    measured: str = Field(default="", description="What was found, in words.")
    wanted: str = Field(default="", description="What would pass, in words.")

    @classmethod
    def of(cls, name: str, passed: bool, measured: str, wanted: str) -> Self:
        detail = f"{measured}, wanted {wanted}"
        return cls(name=name, passed=passed, detail=detail, measured=measured, wanted=wanted)


class Timing(BaseModel):
    queued_ms: float = 0.0
    run_ms: float = 0.0


class Result(_Growing):
    """A reward with its reasons, or the reason that there is none."""

    id: str | None = None
    kind: str | None = None
    status: Literal["scored", "invalid", "unavailable"]
    reward: float | None = Field(description="Null unless the status is `scored`.")
    outcome: str | None = None
    cause: str | None = Field(
        default=None,
        description="Behind some failures: `cut_off`, `python`, `cadquery`, `build123d`, `kernel`, "
        "`disk_full` or `invalid_solid`. For a right shape out of place: `shifted`, `turned`, `scaled` or "
        "`wrong_unit`.",
    )
    scorer: str | None = None
    detail: str = ""
    errors: list[_Error] = Field(default_factory=list, description="Why it is `invalid`, field by field.")
    checks: list[Check] = Field(default_factory=list)
    metrics: dict[str, float] = Field(default_factory=dict)
    measured: dict[str, Any] | None = None
    fingerprint: str | None = Field(
        default=None, description="Names the kernel and limits behind the result."
    )
    cached: bool = False
    timing: Timing = Field(default_factory=Timing)
    metadata: dict[str, Any] | None = None
    drawing: Annotated[str | None, BeforeValidator(drawing_in)] = Field(
        default=None, description="An SVG, if it was asked for and the part was built and could be drawn."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_any_release(cls, given: Any) -> Any:
        return migrations.upgraded(given) if isinstance(given, dict) else given

    @model_serializer(mode="wrap")
    def _without_an_absent_drawing(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        """A return type would replace the result's schema in the API's description."""
        fields = serialise(self)
        if self.drawing is None:
            fields.pop("drawing", None)
        return fields

    @classmethod
    def unscored(
        cls,
        submission: object,
        status: Literal["invalid", "unavailable"],
        detail: str,
        errors: Sequence[FieldError] | None = None,
    ) -> Self:
        """A result with no reward, echoing whichever of the submission's labels are sound."""
        given = dict(submission) if isinstance(submission, Mapping | BaseModel) else {}
        fields: dict[str, Any] = {} if errors is None else {"errors": errors}
        for name in Labels.model_fields:
            with contextlib.suppress(ValidationError):
                fields[name] = getattr(Labels.model_validate({name: given.get(name)}), name)
        kind = registry.find(given.get("kind"))
        return cls(kind=kind.name if kind else None, status=status, reward=None, detail=detail, **fields)

    @classmethod
    def refused(cls, submission: object, error: InvalidSubmission) -> Self:
        errors = error.errors if isinstance(error, InvalidFields) else [FieldError("", str(error))]
        return cls.unscored(submission, "invalid", str(error), errors)

    @property
    def failed_checks(self) -> list[str]:
        return [check.name for check in self.checks if not check.passed]

    @property
    def bad_reference(self) -> bool:
        """Whether it is invalid for its reference's sake, as any other answer to it would be."""
        kind = registry.find(self.kind)
        at_fault = {error.field.partition(".")[0] for error in self.errors}
        return self.status == "invalid" and kind is not None and at_fault == {kind.attachment}

    def raise_for_status(self) -> Self:
        if self.status == "invalid":
            raise InvalidSubmission(self.detail)
        if self.status == "unavailable":
            raise Unavailable(self.detail)
        return self
