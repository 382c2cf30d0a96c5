"""Reading results files back."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationError, model_validator

from gaugeblock import PlateSpec, Result
from gaugeblock.fields import field_errors
from gaugeblock.kinds import registry
from gaugeblock.kinds.feedback import Feedback
from gaugeblock.kinds.plate.feedback import is_bundled, measured_part, wanted_plate
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import Extraction, check_reply, extract_code, reply_text
from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import MAX_RESULT_BYTES, BadFile, read_lines
from gaugeblock_evaluation.rows import FORMAT, STAMP, Stamp, is_torn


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
    _columns: Mapping[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_columns(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        row = validate(given)
        if isinstance(given, Mapping):
            row._columns = given
        return row

    @model_validator(mode="after")
    def _scored_rows_are_whole(self) -> Self:
        if self.status == "scored" and None in (self.reward, self.kind, self.scorer, self.outcome):
            raise ValueError("a scored row needs kind, reward, scorer and outcome")
        return self

    @property
    def columns(self) -> Mapping[str, Any]:
        return self._columns

    def text(self, column: str) -> str:
        return _name(self._columns.get(column))

    @property
    def verdicts(self) -> list[tuple[str, bool]]:
        return [(check.name, check.passed) for check in self.checks]

    @property
    def level(self) -> str:
        """A data frame makes 3.0 of 3 in a column that has gaps."""
        return re.sub(r"^(\d+)\.0$", r"\1", self.text("level"))

    @property
    def task_key(self) -> bytes:
        """Equal for the samples of one task. Empty if the task is not known."""
        subject, name = self.feedback.subject(self), self.text("task_id")
        # One reference may be asked for in several ways.
        marks = [subject, self.tier, self.level, name or self._columns.get("prompt")]
        return hashlib.sha256(json.dumps(marks, sort_keys=True).encode()).digest() if subject or name else b""

    @property
    def turn_passes(self) -> tuple[bool, ...]:
        """The last is by this row's own outcome, since it may have been scored again by other rules."""
        if not isinstance(outcomes := self._columns.get("turn_outcomes"), list) or not outcomes:
            return ()
        return tuple(self.feedback.passes(str(outcome)) for outcome in (*outcomes[:-1], self.outcome))

    @property
    def feedback(self) -> Feedback:
        return feedback_of(self.kind)

    @property
    def drawable(self) -> bool:
        return bool((kind := registry.find(self.kind)) and kind.drawable)

    @property
    def spec_key(self) -> str:
        """Names the task."""
        return self.feedback.task(self)

    @property
    def plate(self) -> PlateSpec | None:
        return wanted_plate(self)

    @property
    def bundled(self) -> bool:
        return bool((plate := self.plate) and is_bundled(plate))

    @property
    def part(self) -> Measured | None:
        return measured_part(self)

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


def feedback_of(kind: str | None) -> Feedback:
    """A later release's kind gets the plainest, and never another kind's."""
    return found.feedback if (found := registry.find(kind)) else Feedback()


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
