"""Writing the files that commands are asked for, without costing the user one of their own."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from gaugeblock import GaugeblockError
from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import BadFile

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output file, whatever it holds.")]


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """One line in place of a traceback. Messages may quote a file or its name."""
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly on it
    except (GaugeblockError, OSError) as error:
        said = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        typer.echo(f"gaugeblock: {printable(said, 2000)}", err=True)
        raise typer.Exit(1) from None


def with_folder(out: Path) -> Path:
    out.parent.mkdir(parents=True, exist_ok=True)
    return out


def refuse_inputs(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise BadFile(f"{out} is also the input; write somewhere else")


def check_replaceable(out: Path, inputs: Iterable[Path], *, mark: bytes, overwrite: bool) -> None:
    """A file whose start has `mark` is one that the command made, and can make again."""
    refuse_inputs(out, inputs)
    if out.is_file() and not overwrite:
        with out.open("rb") as file:
            start = file.read(200)
        if start and mark not in start:
            raise BadFile(f"{out} exists, and this command did not write it. Pass --overwrite to replace it.")
