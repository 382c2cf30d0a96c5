"""The command that lays tasks out for NeMo Gym."""

from pathlib import Path
from typing import Annotated

import typer

from gaugeblock.tasks.task_files import read_tasks
from gaugeblock.trainers.nemo_gym_rows import nemo_gym_rows
from gaugeblock_service.cli.task_output import reporting, write_rows

commands = typer.Typer()


@commands.command("nemo-gym")
def export_for_nemo_gym(
    files: Annotated[list[Path], typer.Argument(help="Task files, of any kinds but round trips.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSONL file to write. Default: stdout.")
    ] = None,
) -> None:
    """Task files as one data set for NeMo Gym."""
    with reporting(output, *files):
        write_rows(nemo_gym_rows(task for file in files for task in read_tasks(file)), output)
