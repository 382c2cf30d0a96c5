"""Writing tasks, and telling the user what went wrong."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from gaugeblock.tasks.files import BadTasks, shown
from gaugeblock.tasks.rows import Row

Output = Annotated[Path | None, typer.Option("--output", "-o", help="A file to write. Default: stdout.")]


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
    # ASCII-escaped, so that no character in a text can end a line or steer a terminal.
    lines = [json.dumps(row) + "\n" for row in table]
    if output is None or output == Path("-"):
        typer.echo("".join(lines), nl=False)
        return
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text("".join(lines), "ascii")
    except OSError as error:
        raise BadTasks(f"cannot write {shown(output)}: {error.strerror}") from None
    tell(f"wrote {len(lines)} rows to {shown(output)}")


def tell(message: str) -> None:
    typer.echo(f"gaugeblock: {message}", err=True)
