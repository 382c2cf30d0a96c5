"""Where a command's scoring happens, and how it shows progress."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from gaugeblock import Client
from gaugeblock_service import variables
from gaugeblock_service.local import LocalScorer
from gaugeblock_service.settings import Settings

LOCAL_SETTINGS = ("slots", "sandbox", "reuse", "exec_timeout", "measure_timeout", "draw_timeout", "mem_mb")
# These have no flags here, but a LocalScorer reads their variables.
_ALSO_LOCAL = {"max_queued", "max_wait", "max_batch", "cache", "cache_size", "cache_ttl", *variables.SLOTS}

Url = Annotated[
    str | None,
    typer.Option(help="Score on this service, with the token in GAUGEBLOCK_TOKEN. Default: on this machine."),
]
Deadline = Annotated[
    float, typer.Option(min=0.1, help="With --url, seconds to go on retrying without getting any result.")
]
Jobs = Annotated[
    bool,
    typer.Option(
        "--jobs",
        help="With --url, send a file as jobs, which go on if this stops. Run again to collect them.",
    ),
]


def open_scorer(
    settings: Settings, url: str | None, deadline: float
) -> contextlib.closing[Client | LocalScorer]:
    """Local slots start on first use, so a run with nothing left to score never waits for them."""
    if url is None:
        idle = variables.without_effect(settings, {*LOCAL_SETTINGS, *_ALSO_LOCAL}, "it is for a service")
    else:
        idle = variables.without_effect(settings, {"token"}, "with --url, the service's own settings count")
    for warning in idle:
        typer.echo(f"gaugeblock: {warning}", err=True)
    if url is not None:
        return contextlib.closing(Client(url, deadline=deadline))
    return contextlib.closing(
        LocalScorer(
            config=next(iter(settings.secret_files), None), **settings.model_dump(include={*LOCAL_SETTINGS})
        )
    )


@contextlib.contextmanager
def progress_bar(description: str, total: int, *, hidden: bool = False) -> Iterator[Callable[[int], None]]:
    """On standard error, and only at a terminal."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = hidden or not console.is_terminal
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=hidden
    ) as progress:
        task = progress.add_task(description, total=total)
        yield lambda done: progress.advance(task, done)
