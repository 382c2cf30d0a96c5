"""Writing flat rows as CSV or Parquet."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pyarrow
import pyarrow.csv
import pyarrow.parquet

Format: TypeAlias = Literal["csv", "parquet"]

_ROWS_AT_ONCE = 1024
_FIRST_COLUMN, _MARK = "kind", b"gaugeblock"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# CSV has nowhere to put a mark. People and spreadsheets do not quote their headers, or choose these.
_CSV_STARTS = [
    [f'"{name}"'.encode() for name in (_FIRST_COLUMN, *rest)]
    for rest in ((), ("model", "baseline"), ("model_a", "model_b"), ("task", "reference"), ("note",))
]


def write_table(path: Path, form: Format, rows: Callable[[], Iterator[Mapping[str, Any]]]) -> None:
    """Reads the rows twice, first for their columns, so that they need not fit in memory."""
    found: dict[str, set[type]] = defaultdict(set, {_FIRST_COLUMN: set()})
    for row in rows():
        for name, value in row.items():
            found[name] |= set() if value is None else {str if _is_huge(value) else type(value)}
    types = {name: _type_for(some) for name, some in found.items()}
    schema = pyarrow.schema([(_text(name, form), each) for name, each in types.items()], {_MARK: b""})
    writer, unread = pyarrow.csv.CSVWriter if form == "csv" else pyarrow.parquet.ParquetWriter, rows()
    with path.open("wb") as file, writer(file, schema) as table:
        while batch := list(itertools.islice(unread, _ROWS_AT_ONCE)):
            columns = [[_cell(row.get(name), each, form) for row in batch] for name, each in types.items()]
            table.write_table(pyarrow.table(columns, schema=schema))


def was_written_here(path: Path, form: Format) -> bool:
    with path.open("rb") as file:
        if form == "csv":
            header = file.readline(64).rstrip(b"\n").split(b",")[:3]
            return header in _CSV_STARTS
        try:
            return _MARK in (pyarrow.parquet.read_schema(file).metadata or {})
        except pyarrow.ArrowException:
            return False


def _is_huge(value: object) -> bool:
    """A float, or a spreadsheet, would lose its last digits."""
    return isinstance(value, int) and abs(value) >= 2**53


def _type_for(types: set[type]) -> Any:
    if types == {bool}:
        return pyarrow.bool_()
    if types and types <= {int, float}:
        return pyarrow.float64() if float in types else pyarrow.int64()
    return pyarrow.string()


def _cell(value: Any, column: Any, form: Format) -> Any:
    if value is None or column != pyarrow.string():
        return value
    return _text(value, form) if isinstance(value, str) else json.dumps(value)


def _text(text: str, form: Format) -> str:
    """A spreadsheet would run a cell that starts like a formula, quoted or not."""
    guard = "'" if form == "csv" and _FORMULA.match(text) else ""
    return guard + text.encode(errors="replace").decode()
