"""Reading rows from JSON Lines, a JSON array, CSV or Parquet."""

import codecs
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from gaugeblock.limits import MIB
from gaugeblock_evaluation.jsonl import BadFile, Line, read_lines
from gaugeblock_evaluation.tables import arrays, cells, delimited, parquet

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".pq")
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def read_table(path: Path, columns: Mapping[str, cells.Reader], limit: int) -> Iterator[Line]:
    """Every row that is not blank. Raises BadFile where the file as a whole cannot be read.

    `columns` are those that the caller knows, each with how to read it from a cell of CSV or Parquet.
    """
    with path.open("rb") as file:
        # Results are JSON Lines whatever --out calls them, and may be scored again.
        suffix = "" if file.read(8).removeprefix(codecs.BOM_UTF8).startswith(b'{"') else path.suffix.lower()
    if suffix in SPREADSHEETS:
        raise BadFile(f"{path} is a spreadsheet: save it as CSV UTF-8")
    if suffix in (".csv", ".tsv"):
        rows = (cells.read(row, columns) for row in delimited.rows(path, columns.keys()))
    elif suffix in (".parquet", ".pq"):
        rows = (cells.read(row, columns) for row in parquet.rows(path))
    elif (array := arrays.rows(path)) is not None:
        rows = (row for row in array)
    else:
        with path.open("rb") as file:
            yield from read_lines(file, limit)
        return
    for row in rows:
        if len(raw := json.dumps(row.fields).encode()) > limit:
            yield row._replace(fields={}, problem=f"is over {limit // MIB} MiB")
        else:
            yield row._replace(raw=raw)
