"""Writing tasks, and telling the user what went wrong."""

import contextlib
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from gaugeblock.languages import Language
from gaugeblock.tasks.files import BadTasks, shown
from gaugeblock.tasks.rows import Row
from gaugeblock.tasks.task_files import is_parquet
from gaugeblock.text import printable
from gaugeblock_service.cli.files import with_folder

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="A file to write: JSONL, or .parquet. Default: stdout.")
]
LanguageFlag = Annotated[
    Language | None,
    typer.Option(
        case_sensitive=False,
        help="The library to ask for, and the only one paid. Default: ask for CadQuery, and pay either.",
    ),
]


@contextlib.contextmanager
def reporting(output: Path | None, *inputs: Path | None) -> Iterator[None]:
    try:
        if output and output.resolve() in [path.resolve() for path in inputs if path]:
            raise BadTasks(f"{shown(output)} is also an input: choose another output")
        yield
    except BadTasks as error:
        tell(str(error))
        raise typer.Exit(1) from None


def write_rows(table: Iterable[Row], output: Path | None) -> None:
    rows = list(table)
    if output is None or output == Path("-"):
        typer.echo(_json_lines(rows), nl=False)
        return
    content = _parquet(rows) if is_parquet(output) else _json_lines(rows).encode("ascii")
    try:
        with_folder(output).write_bytes(content)
    except OSError as error:
        raise BadTasks(f"cannot write {shown(output)}: {error.strerror}") from None
    tell(f"wrote {len(rows)} rows to {shown(output)}")


def _json_lines(rows: list[Row]) -> str:
    # ASCII-escaped, so that no character in a text can end a line or steer a terminal.
    return "".join(json.dumps(row) + "\n" for row in rows)


def _parquet(rows: list[Row]) -> bytes:
    import pyarrow.parquet  # slow to load

    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        try:
            columns[name] = pyarrow.array([row.get(name) for row in rows])
            # Some types, such as an object with no fields, are refused only when they are written.
            empty = pyarrow.table({name: columns[name][:0]})
            pyarrow.parquet.write_table(empty, io.BytesIO())
        except (pyarrow.ArrowException, UnicodeError, OverflowError) as error:
            why = f"Parquet cannot hold the column {printable(name, 80)!r} ({printable(str(error))})"
            raise BadTasks(f"{why}: write JSONL instead") from None
    written = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), written)
    return written.getvalue()


def tell(message: str) -> None:
    typer.echo(f"gaugeblock: {message}", err=True)
