"""The fields that submissions of several kinds share, and how a wrong one is reported."""

import json
import os
import unicodedata
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, WrapValidator

from gaugeblock import limits
from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.languages import Language
from gaugeblock.references import Reference, check_reference
from gaugeblock.replies import Extraction, Reply, check_reply
from gaugeblock.text import printable, utf8

MAX_REPORTED_FIELDS = 8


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


def _check_variable(value: str) -> str:
    if len(name := value.strip()) > limits.MAX_ID_CHARACTERS or not name.isidentifier():
        raise ValueError("should be the name of a Python variable")
    return unicodedata.normalize("NFKC", name)  # as Python does


# These bypass pydantic's union errors, which would name every branch instead of the field.
ReplyField = Annotated[Reply, WrapValidator(lambda value, _: check_reply(value))]
ReferenceField = Annotated[Reference | str, WrapValidator(lambda value, _: check_reference(value))]

CompletionField = Annotated[
    ReplyField, Field(description="Text, chat messages or content parts. Null is an empty reply.")
]
VariableField = Annotated[
    Annotated[str, AfterValidator(_check_variable)] | None,
    Field(description="The variable that holds the part. By default it is searched for."),
]
ExtractionField = Annotated[Extraction, Field(description="The rules by which the reply's program is found.")]
LanguageField = Annotated[
    Language | None, Field(description="The library that the answer must use. By default, its import tells.")
]
DrawingField = Annotated[bool, Field(description="Whether the result should have a drawing of the part.")]


class Labels(BaseModel):
    """The caller's own marks: echoed in the result, never scored."""

    id: Annotated[str, AfterValidator(_check_id)] | None = None
    metadata: Annotated[dict[str, Any], AfterValidator(_check_metadata)] | None = None


class BaseSubmission(Labels):
    """Each kind narrows `kind` to its own name, and adds its fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: str

    def given(self) -> dict[str, Any]:
        """Its fields, less the nulls that are only defaults: an absent reply is not an empty one."""
        return {name: value for name, value in self if value is not None or name in self.model_fields_set}


class _Attachment(BaseModel):
    reference: ReferenceField


def parse_reference(raw: object) -> Reference | str:
    """Raises InvalidFields."""
    try:
        return _Attachment.model_validate({"reference": raw}).reference
    except ValidationError as error:
        raise InvalidFields(*field_errors(error)) from None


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


def field_errors(error: ValidationError) -> list[FieldError]:
    return [
        FieldError(
            printable(".".join(map(str, entry["loc"])), 80),
            "unknown field"
            if entry["type"] == "extra_forbidden"
            else printable(entry["msg"].removeprefix("Value error, ")),
        )
        for entry in error.errors(include_url=False, include_input=False)[:MAX_REPORTED_FIELDS]
    ]
