"""The list of commands."""

from typing import Annotated

import typer

from gaugeblock import __version__
from gaugeblock_service.cli import (
    designs,
    evaluating,
    nemo_gym_tasks,
    own_tasks,
    reporting,
    running,
    scoring,
    tasks,
    validating,
)

# Plain tracebacks, since the pretty ones can show local variables, tokens among them.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(running.commands)
tasks.tasks.add_typer(own_tasks.commands)
tasks.tasks.add_typer(nemo_gym_tasks.commands)
app.add_typer(tasks.commands)
app.add_typer(scoring.commands)
app.add_typer(evaluating.commands)
app.add_typer(reporting.commands)
app.add_typer(designs.commands)
app.add_typer(validating.commands)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"gaugeblock {__version__}")
        raise typer.Exit


@app.callback()
def gaugeblock(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Rewards for RL trainers and eval farms."""
