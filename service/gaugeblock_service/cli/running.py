"""The commands that run the service."""

import logging
import sys

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gaugeblock_service import variables
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.doctor import examine
from gaugeblock_service.settings import BadSettings, Settings
from gaugeblock_workers import logs
from gaugeblock_workers.jobs import Lane
from gaugeblock_workers.rq_worker import WorkerSettings
from gaugeblock_workers.supervisor import Supervisor

log = logging.getLogger(__name__)
commands = typer.Typer()

_WORKER_NICE = 10
_SERVE_SETTINGS = [name for name in Settings.model_fields if name != "alive_file"]
_WORKER_SETTINGS = ["redis_url", "slots", "sandbox", "reuse", "nice", "alive_file", "log_level", "log_format"]


@commands.command()
@with_settings(*_SERVE_SETTINGS)
def serve(settings: Settings) -> None:
    """Run the front door: with its own scoring slots, or with --redis-url in front of RQ workers."""
    _require_linux()
    from gaugeblock_service.api import server  # FastAPI is slow to load, and no other command needs it

    logs.configure(settings.log_level, settings.log_format)
    used = (
        {*_SERVE_SETTINGS} - variables.SLOTS if settings.redis_url else {*_SERVE_SETTINGS} | variables.SLOTS
    )
    for warning in variables.without_effect(settings, used, "it is for `worker`"):
        log.warning(warning)
    for name in sorted(settings.weights.keys() - (set(settings.callers.values()) or {"anonymous"})):
        log.warning("a weight has no effect, since no token has its name", extra={"caller": name})
    server.serve(settings)


@commands.command()
@with_settings(*_WORKER_SETTINGS)
def worker(settings: Settings) -> None:
    """Run RQ workers: one for each program slot, and one for texts. Limits come with each job."""
    _require_linux()
    if not settings.redis_url:
        raise BadSettings("a worker needs --redis-url or GAUGEBLOCK_REDIS_URL")
    logs.configure(settings.log_level, settings.log_format)
    for warning in variables.without_effect(
        settings, {*_WORKER_SETTINGS, *variables.SLOTS}, "it is for `serve`"
    ):
        log.warning(warning)
    # Unlike `serve`, a worker seldom shares its cores with a trainer, which would starve it.
    nice = settings.nice if "nice" in settings.model_fields_set else _WORKER_NICE
    lanes: list[Lane] = ["program" for _ in range(settings.slots)]
    workers = [
        WorkerSettings(
            lane=lane,
            redis_url=settings.redis_url.get_secret_value(),
            secrets=settings.secret_files,
            nice=nice,
            **settings.model_dump(include={"sandbox", "reuse", "alive_file", "log_level", "log_format"}),
        )
        for lane in [*lanes, "text"]
    ]
    raise typer.Exit(Supervisor(workers).run())


@commands.command()
@with_settings("redis_url", "slots")
def doctor(settings: Settings) -> None:
    """Try each sandbox layer and dependency for real, and say how to mend what fails."""
    _require_linux()
    # Its environment may be that of any command, so only what none would heed is told.
    for warning in variables.without_effect(settings, variables.KNOWN, ""):
        typer.echo(f"gaugeblock: {warning}", err=True)
    findings = list(examine(settings))
    table = Table(box=None, show_header=False)
    for name, problem, remedy in findings:
        verdict = Text("FAILED", "bold red") if problem else Text("ok", "green")
        table.add_row(name, verdict, Text(f"{problem}\n{remedy}" if problem else ""))
    Console().print(table)
    raise typer.Exit(1 if any(finding.problem for finding in findings) else 0)


def _require_linux() -> None:
    if sys.platform != "linux":
        raise BadSettings("the service needs Linux. On macOS or Windows, run it with `docker compose up`.")
