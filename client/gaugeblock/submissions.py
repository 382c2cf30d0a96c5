"""What a caller asks to have scored."""

import json
import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from gaugeblock import limits
from gaugeblock.errors import InvalidSubmission
from gaugeblock.references import Reference, check_reference
from gaugeblock.replies import Extraction, Reply, check_reply
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock.text import printable, utf8

CadScorer: TypeAlias = Literal["0.4.0", "0.5.0"]
RewardMode: TypeAlias = Literal["continuous", "binary"]
Alignment: TypeAlias = Literal["none", "unit-box"]

_MAX_REPORTED_FIELDS = 8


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


def _check_id(value: str) -> str:
    if len(value) > limits.MAX_ID_CHARACTERS:
        raise ValueError(f"should have at most {limits.MAX_ID_CHARACTERS} characters")
    return value


def _check_metadata(value: dict[str, Any]) -> dict[str, Any]:
    if _nests_deeper(value, limits.MAX_METADATA_DEPTH):
        raise ValueError(f"should nest at most {limits.MAX_METADATA_DEPTH} levels deep")
    try:
        size = len(utf8(json.dumps(value, allow_nan=False, ensure_ascii=False)))
    except (TypeError, ValueError):
        raise ValueError("should hold only JSON values, so no NaN or infinity") from None
    if size > limits.MAX_METADATA_BYTES:
        raise ValueError(f"should be at most {limits.MAX_METADATA_BYTES} bytes of JSON")
    return value


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(child, levels - 1) for child in children)


def _check_original(value: str) -> str:
    if not 0 < len(utf8(value)) <= limits.MAX_ORIGINAL_BYTES:
        raise ValueError(f"should be 1 to {limits.MAX_ORIGINAL_BYTES} bytes of text")
    return value


def _check_variable(value: str) -> str:
    if len(name := value.strip()) > limits.MAX_ID_CHARACTERS or not name.isidentifier():
        raise ValueError("should be the name of a Python variable")
    return unicodedata.normalize("NFKC", name)  # as Python does


# These bypass pydantic's union errors, which would name every branch instead of the field.
ReplyField = Annotated[Reply, WrapValidator(lambda value, _: check_reply(value))]
SpecField = Annotated[PlateSpec | str, WrapValidator(lambda value, _: resolve_spec(value))]
ReferenceField = Annotated[Reference | str, WrapValidator(lambda value, _: check_reference(value))]


class Labels(BaseModel):
    """The caller's own marks: echoed in the result, never scored."""

    id: Annotated[str, AfterValidator(_check_id)] | None = None
    metadata: Annotated[dict[str, Any], AfterValidator(_check_metadata)] | None = None


class CadSubmission(Labels):
    """A reply holding CadQuery code, to be measured against a plate."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["cad"] = "cad"
    completion: ReplyField = Field(description="Text, or chat messages. Null is an empty reply.")
    spec: SpecField = Field(description="An object, the same as JSON text, or a bundled id.")
    scorer: CadScorer = "0.4.0"
    reward: RewardMode = "continuous"
    extraction: Extraction = "auto"

    @property
    def plate(self) -> PlateSpec:
        return resolve_spec(self.spec)


class RoundtripSubmission(Labels):
    """An original text, the sender's code for it, and what the receiver made of that code."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["roundtrip"] = "roundtrip"
    original: Annotated[str, AfterValidator(_check_original)]
    sender: ReplyField = Field(default=None, description="A reply with the code in <code></code>.")
    receiver: ReplyField = Field(default=None, description="A reply with the text in <text></text>.")
    code: str | None = Field(default=None, description="In place of `sender`: taken as it is.")
    text: str | None = Field(default=None, description="In place of `receiver`: taken as it is.")
    errored: bool = Field(default=False, description="A role's rollout failed, so replies may be absent.")
    scorer: Literal["1"] = "1"

    @model_validator(mode="after")
    def _one_field_per_role(self) -> Self:
        for tagged, bare in (("sender", "code"), ("receiver", "text")):
            if getattr(self, tagged) is not None and getattr(self, bare) is not None:
                raise ValueError(f"give {tagged} or {bare}, not both")
            if not self.errored and not {tagged, bare} & self.model_fields_set:
                raise ValueError(f"{tagged} or {bare} is required unless errored is true")
        return self


class ShapeSubmission(Labels):
    """A reply holding CadQuery code, to be compared with a reference shape."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["shape"] = "shape"
    completion: ReplyField = Field(description="Text, or chat messages. Null is an empty reply.")
    reference: ReferenceField = Field(description="An object, or a name in the batch's `references`.")
    align: Alignment = "none"
    threshold: float = Field(default=0.99, ge=0, le=1, allow_inf_nan=False, description="The IoU for a pass.")
    variable: Annotated[str, AfterValidator(_check_variable)] | None = Field(
        default=None, description="The variable that holds the part. By default it is searched for."
    )
    reward: RewardMode = "continuous"
    scorer: Literal["1"] = "1"


Submission: TypeAlias = CadSubmission | RoundtripSubmission | ShapeSubmission
SubmissionLike: TypeAlias = Submission | Mapping[str, Any]

KINDS: dict[str, type[Submission]] = {
    "cad": CadSubmission,
    "roundtrip": RoundtripSubmission,
    "shape": ShapeSubmission,
}


class FieldError(NamedTuple):
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class InvalidFields(InvalidSubmission):
    def __init__(self, *errors: FieldError) -> None:
        super().__init__(*errors)
        self.errors = errors

    def __str__(self) -> str:
        return "; ".join(map(str, self.errors))


def parse_submission(raw: object) -> Submission:
    """Raises InvalidFields, which never repeats more of the input than a short, printable name."""
    if isinstance(raw, Submission):
        return raw
    if not isinstance(raw, Mapping):
        raise InvalidFields(FieldError("", "a submission should be an object with a kind"))
    kind = kind_of(raw)
    if kind is None:
        raise InvalidFields(FieldError("kind", f"should be one of {', '.join(map(repr, KINDS))}"))
    # Before pydantic, which cannot report a name that holds a lone surrogate.
    if unknown := [name for name in raw if name not in KINDS[kind].model_fields][:_MAX_REPORTED_FIELDS]:
        raise InvalidFields(*(FieldError(printable(str(name), 80), "unknown field") for name in unknown))
    try:
        return KINDS[kind].model_validate(raw)
    except ValidationError as error:
        raise InvalidFields(*field_errors(error)) from None


def parse_reference(raw: object) -> Reference | str:
    """Raises InvalidFields."""
    return cast(
        ShapeSubmission, parse_submission({"kind": "shape", "completion": None, "reference": raw})
    ).reference


def read_reference(given: object, folder: Path = Path()) -> Reference:
    """For a client, to which text is the name of a file, or an object as JSON. Raises InvalidFields."""
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            raise InvalidFields(FieldError("reference", "is not valid JSON")) from None
    elif isinstance(given, str):
        given = folder / os.path.expanduser(given.strip())  # noqa: PTH111
    return cast(Reference, parse_reference(given))


def kind_of(raw: Mapping[str, Any]) -> str | None:
    kind = raw.get("kind")
    return kind if isinstance(kind, str) and kind in KINDS else None


def field_errors(error: ValidationError) -> list[FieldError]:
    return [
        FieldError(
            printable(".".join(map(str, entry["loc"])), 80),
            "unknown field"
            if entry["type"] == "extra_forbidden"
            else printable(entry["msg"].removeprefix("Value error, ")),
        )
        for entry in error.errors(include_url=False, include_input=False)[:_MAX_REPORTED_FIELDS]
    ]
