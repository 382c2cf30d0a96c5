"""What a caller asks to have scored, whatever its kind."""

import functools
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationError

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.fields import (
    MAX_REPORTED_FIELDS,
    BaseSubmission,
    Labels,
    ReferenceField,
    ReplyField,
    field_errors,
    parse_reference,
    read_reference,
)
from gaugeblock.kinds import registry
from gaugeblock.kinds.plate.submission import CadSubmission, SpecField, resolve_spec
from gaugeblock.kinds.roundtrip.submission import RoundtripSubmission
from gaugeblock.kinds.shape.submission import Alignment, ShapeSubmission
from gaugeblock.modes import RewardMode
from gaugeblock.tasks.specs import CadScorer
from gaugeblock.text import printable

# Most of these are defined elsewhere, but were released from here.
__all__ = [
    "KINDS",
    "Alignment",
    "CadScorer",
    "CadSubmission",
    "FieldError",
    "InvalidFields",
    "Labels",
    "ReferenceField",
    "ReplyField",
    "RewardMode",
    "RoundtripSubmission",
    "ShapeSubmission",
    "SpecField",
    "Submission",
    "SubmissionLike",
    "field_errors",
    "kind_of",
    "parse_reference",
    "parse_submission",
    "read_reference",
    "resolve_spec",
]

KINDS: dict[str, type[BaseSubmission]] = {name: kind.submission for name, kind in registry.KINDS.items()}

if TYPE_CHECKING:
    Submission: TypeAlias = BaseSubmission
else:
    # A union, so that pydantic can parse into it.
    Submission = functools.reduce(operator.or_, KINDS.values())
SubmissionLike: TypeAlias = Submission | Mapping[str, Any]


def parse_submission(raw: object) -> Submission:
    """Raises InvalidFields, which never repeats more of the input than a short, printable name."""
    if isinstance(raw, BaseSubmission):
        return raw
    if not isinstance(raw, Mapping):
        raise InvalidFields(FieldError("", "a submission should be an object with a kind"))
    model = registry.named(raw.get("kind")).submission
    # Before pydantic, which cannot report a name that holds a lone surrogate.
    if unknown := [name for name in raw if name not in model.model_fields][:MAX_REPORTED_FIELDS]:
        raise InvalidFields(*(FieldError(printable(str(name), 80), "unknown field") for name in unknown))
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise InvalidFields(*field_errors(error)) from None


def kind_of(raw: Mapping[str, Any]) -> str | None:
    kind = registry.find(raw.get("kind"))
    return kind.name if kind else None
