"""Reading results files back."""

import contextlib
import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from gaugeblock import PlateSpec, Result
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import Extraction, check_reply, extract_code, reply_text
from gaugeblock.submissions import field_errors, resolve_spec
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock.text import printable
from gaugeblock_service.evaluation.jsonl import MAX_RESULT_BYTES, BadFile, read_lines
from gaugeblock_service.evaluation.measured import Measured
from gaugeblock_service.evaluation.rows import FORMAT, STAMP, Stamp, is_torn


def _name(value: object) -> str:
    """A column's value, whatever its type, as a line that is safe to show."""
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return printable(text, 1000).strip()


Name = Annotated[str, BeforeValidator(_name)]


class Row(Result):
    """A result, and those of the columns beside it that a report uses."""

    stamp: Stamp | None = Field(None, validation_alias=STAMP)
    model: Name = ""
    tier: Annotated[str, BeforeValidator(lambda value: _name(value).upper())] = ""
    baseline: Annotated[bool, BeforeValidator(lambda value: value is True)] = False
    spec_id: Name = ""
    finish_reason: Name = ""
    extraction: Name = ""
    align: Name = ""
    threshold: Name = ""
    reference_digest: Name = ""
    spec: Any = None
    completion: Any = None

    @model_validator(mode="after")
    def _scored_rows_are_whole(self) -> Self:
        if self.status == "scored" and None in (self.reward, self.kind, self.scorer, self.outcome):
            raise ValueError("a scored row needs kind, reward, scorer and outcome")
        return self

    @cached_property
    def plate(self) -> PlateSpec | None:
        try:
            plate = resolve_spec(self.spec_id if self.spec is None else self.spec)
        except ValueError:
            return None
        return plate.model_copy(update={"id": plate.id or self.spec_id or None})

    @cached_property
    def bundled(self) -> bool:
        with contextlib.suppress(KeyError):
            return self.plate is not None and self.plate == spec_by_id(self.plate.id or "")
        return False

    @property
    def spec_key(self) -> str:
        """A bundled id only if the numbers are that spec's too."""
        if self.kind == "shape":
            return self.reference_digest
        if not self.plate:
            return self.spec_id
        name = _name(self.plate.id)
        return name if self.bundled else f"{name} {self.plate.dimensions}".strip()

    @cached_property
    def part(self) -> Measured | None:
        try:
            return Measured.model_validate(self.measured)
        except ValidationError:
            return None

    @cached_property
    def reply(self) -> str:
        try:
            return reply_text(check_reply(self.completion), self._rules)[:MAX_MODEL_TEXT_BYTES]
        except ValueError:
            return ""

    @cached_property
    def program(self) -> str:
        return extract_code(self.reply, self._rules).code

    @property
    def _rules(self) -> Extraction:
        return "cad-spec" if self.extraction == "cad-spec" else "auto"


def read_rows(path: Path) -> Iterator[Row]:
    """Raises BadFile, since a ranking that skipped a damaged row could not be defended."""
    with path.open("rb") as file:
        for line in read_lines(file, MAX_RESULT_BYTES):
            where = f"{path}, line {line.number}"
            if is_torn(line):
                return  # a run is writing it, or was stopped; the stamps above it tell
            if line.problem:
                raise BadFile(f"{where} {line.problem}")
            if "status" not in line.fields:
                raise BadFile(f"{where} is no result. Answers go through `gaugeblock score` first.")
            try:
                row = Row.model_validate(line.fields)
            except ValidationError as error:
                raise BadFile(f"{where}: {'; '.join(map(str, field_errors(error)))}") from None
            if row.stamp and row.stamp.format > FORMAT:
                raise BadFile(f"{where} was written by a later Gaugeblock; upgrade to read it")
            yield row
