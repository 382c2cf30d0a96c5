"""The rows of a Parquet file, as values that JSON can carry."""

import base64
import math
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from gaugeblock_evaluation.jsonl import BadFile, Line
from gaugeblock_evaluation.tables.cells import Binary

_ROWS_AT_ONCE = 64


def rows(path: Path) -> Iterator[Line]:
    import pyarrow  # slow to load, and most runs never need it
    import pyarrow.parquet

    def values(column: Any) -> Any:
        # Python's times stop at microseconds.
        temporal = pyarrow.types.is_temporal(column.type)
        return (column.cast(pyarrow.string()) if temporal else column).to_pylist(maps_as_pydicts="lossy")

    number = 0
    with path.open("rb") as file:
        try:
            for batch in pyarrow.parquet.ParquetFile(file).iter_batches(_ROWS_AT_ONCE, use_threads=False):
                for cells in zip(*map(values, batch.columns), strict=True):
                    number += 1
                    fields = dict(zip(batch.schema.names, map(_plain, cells), strict=True))
                    yield Line(number, b"", fields, unit="row")
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise BadFile(f"{path} cannot be read as Parquet: {error}") from None


def _plain(value: object) -> object:
    match value:
        case dict():
            # A column has one schema, so each object has nulls for the keys of all the others.
            return {str(name): _plain(each) for name, each in value.items() if each is not None}
        case list() | tuple():
            return list(map(_plain, value))
        case bytes():
            return Binary(base64.b64encode(value).decode())
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case None | str() | int():
            return value
    return str(value)
