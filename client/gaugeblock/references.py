"""The shape that an answer is compared with."""

import base64
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

from gaugeblock.limits import MAX_REFERENCE_BYTES, MIB
from gaugeblock.text import printable, utf8

Form: TypeAlias = Literal["step", "code", "stl"]

FORMS: tuple[Form, ...] = ("step", "code", "stl")
_SUFFIXES: dict[str, Form] = {".step": "step", ".stp": "step", ".py": "code", ".stl": "stl"}
_TOO_LARGE = f"is over {MAX_REFERENCE_BYTES // MIB} MiB"


class Reference(BaseModel):
    """Holds exactly one of its fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    step: str | None = Field(default=None, repr=False, description="The text of a STEP file.")
    code: str | None = Field(default=None, repr=False, description="A CadQuery program.")
    stl: str | None = Field(default=None, repr=False, description="A binary or text STL file, in base64.")

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        """A .step, .stp, .stl or .py file. Raises ValueError."""
        name = printable(os.fspath(path), 200)
        if not (form := form_of(path)):
            wanted = "the name of a .step, .stp, .stl or .py file, or an object with step, code or stl"
            raise ValueError(f"should be {wanted}, not {name[-80:]!r}")
        try:
            with Path(path).open("rb") as file:
                content = file.read(MAX_REFERENCE_BYTES + 1)
        except OSError as error:
            raise ValueError(f"cannot read {name}: {error.strerror}") from None
        if len(content) > MAX_REFERENCE_BYTES:
            raise ValueError(f"{name} {_TOO_LARGE}")
        # Only names and comments can be in another encoding, and they are no part of the shape.
        text = base64.b64encode(content).decode() if form == "stl" else content.decode("utf-8-sig", "ignore")
        return cls(**{form: text})

    @model_validator(mode="after")
    def _one_form_within_the_limit(self) -> Self:
        if sum(getattr(self, form) is not None for form in FORMS) != 1:
            raise ValueError("should hold exactly one of step, code and stl")
        if len(self.content()) > MAX_REFERENCE_BYTES:
            raise ValueError(_TOO_LARGE)
        return self

    @property
    def form(self) -> Form:
        return next(form for form in FORMS if getattr(self, form) is not None)

    @property
    def text(self) -> str:
        return str(getattr(self, self.form))

    @property
    def digest(self) -> str:
        # Kept with what it was made from, since pydantic copies it along even when the fields change.
        source = self.form, self.text
        if vars(self).get("_digested", (None,))[0] != source:
            vars(self)["_digested"] = source, hashlib.sha256(utf8(":".join(source))).hexdigest()
        return str(vars(self)["_digested"][1])

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Unlike pydantic's own, checks the update."""
        fields = {form: getattr(self, form) for form in FORMS}
        return self.model_validate({**fields, **update}) if update else super().model_copy(deep=deep)

    def content(self) -> bytes:
        """As a file would hold it."""
        if self.stl is None:
            return utf8(self.text.removeprefix("\ufeff"))
        try:
            return base64.b64decode(b"".join(utf8(self.stl).split()), validate=True)
        except ValueError:
            raise ValueError("stl should be the file's bytes in base64") from None


ReferenceLike: TypeAlias = Reference | Mapping[str, Any] | str | os.PathLike[str]
"""To a client, text is the name of a file. To the service, it is a name in the batch's `references`."""


def form_of(path: str | os.PathLike[str]) -> Form | None:
    return _SUFFIXES.get(Path(path).suffix.lower())


def check_reference(reference: object) -> Reference | str:
    """Text is left as it is, so the service never opens a file for a caller. Raises ValueError."""
    if isinstance(reference, Reference | str):
        return reference
    if isinstance(reference, os.PathLike):
        return Reference.from_file(reference)
    if not isinstance(reference, Mapping) or not reference.keys() <= {*FORMS}:
        raise ValueError("should be an object with one of step, code and stl")
    return Reference.model_validate(reference)
