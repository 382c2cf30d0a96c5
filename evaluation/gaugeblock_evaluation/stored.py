"""Reading results files back."""

import contextlib
import hashlib
import json
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationError, model_validator

from gaugeblock import PlateSpec, Result, __version__, migrations
from gaugeblock.fields import field_errors
from gaugeblock.kinds import registry
from gaugeblock.kinds.feedback import Feedback
from gaugeblock.kinds.plate.feedback import is_bundled, measured_part, wanted_plate
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MIB
from gaugeblock.replies import Extraction, check_reply, extract_code, reply_text
from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import MAX_RESULT_BYTES, BadFile, read_lines
from gaugeblock_evaluation.rows import FORMAT, STAMP, Stamp, is_torn


def _name(value: object) -> str:
    """A column's value, whatever its type, as a line that is safe to show."""
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return printable(text, 1000).strip()


def _unpacked(value: Any) -> Any:
    """Objects are often stored as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def digest_of(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()[:16]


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

    def with_columns(self, changed: Mapping[str, Any]) -> "Row":
        """A row of the first release is brought up to date first, or that would undo the change."""
        columns = migrations.upgraded(dict(self._columns))
        if self.stamp and not self.stamp.version:
            columns[STAMP] = {**columns[STAMP], "version": __version__}
        return Row.model_validate({**columns, **changed})

    def text(self, column: str) -> str:
        return _name(self._columns.get(column))

    def label(self, column: str) -> str:
        """A data frame makes 3.0 of 3 in a column that has gaps."""
        return re.sub(r"^(\d+)\.0$", r"\1", self.text(column))

    @property
    def verdicts(self) -> list[tuple[str, bool]]:
        return [(check.name, check.passed) for check in self.checks]

    @property
    def level(self) -> str:
        return self.label("level")

    @property
    def passed(self) -> bool:
        return self.feedback.passes(self.outcome or "")

    @property
    def replies(self) -> dict[str, Any]:
        """The model's text, by column."""
        names = kind.replies if (kind := registry.find(self.kind)) else ("completion",)
        return {name: self._columns[name] for name in names if self._columns.get(name) is not None}

    @property
    def attachment(self) -> Any:
        """The reference or requirements as the input gave them, in their own column or in a label."""
        if not (kind := registry.find(self.kind)) or not kind.attachment:
            return None
        if (given := self._columns.get(kind.attachment)) is None:
            given = _unpacked(self._columns.get("label"))
            given = given.get(kind.attachment, given) if isinstance(given, dict) else given
        return _unpacked(given)

    @property
    def attachment_path(self) -> str:
        return _name(given) if isinstance(given := self.attachment, str) and "\n" not in given.strip() else ""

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
        return extract_code(self.reply, self._rules, self.text("variable") or None).code

    @property
    def _rules(self) -> Extraction:
        known: tuple[Extraction, ...] = get_args(Extraction)
        return next((rules for rules in known if rules == self.extraction), "auto")

    @property
    def stated_extraction(self) -> str:
        """Rows from before a kind could choose were read by the `auto` rules, whatever their columns say."""
        kind = registry.find(self.kind)
        return self._rules if kind and kind.attachment else self.extraction


def feedback_of(kind: str | None) -> Feedback:
    """A later release's kind gets the plainest, and never another kind's."""
    return found.feedback if (found := registry.find(kind)) else Feedback()


class Shelf:
    """Whole rows, kept on disk until it is known which of them a page or a table needs."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(32 * MIB)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, row: Row) -> int:
        place = self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps(row.columns).encode() + b"\n")
        return place

    def get(self, place: int) -> Row:
        self._file.seek(place)
        return Row.model_validate(json.loads(self._file.readline()))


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
