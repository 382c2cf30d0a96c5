"""The mark on each row of a results file. Every later release must read this format."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

STAMP, FORMAT = "gaugeblock", 1


class Stamp(BaseModel):
    format: int = FORMAT
    row: int
    rows: int
    digest: str
    version: str | None = None
    """The release that wrote the row. The first to write this format left it out."""
    file: str | None = None
    """The reference or requirements, as they were named."""
    flag: Literal["reference", "requirements"] | None = None
    """The flag that named `file`, if the row did not."""
    folders: list[str] | None = None
    """Where the row's relative names may start, from the folder of the results."""


def stamp_of(columns: Mapping[str, Any]) -> Stamp | None:
    try:
        return Stamp.model_validate(columns[STAMP]) if STAMP in columns else None
    except ValidationError:
        return None
