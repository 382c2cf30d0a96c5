"""The command that asks a model a file of tasks, and scores its answers."""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import httpx
import typer

from gaugeblock import GaugeblockError
from gaugeblock.tasks.task_files import having, read_tasks
from gaugeblock.text import printable
from gaugeblock.trainers.task_labels import label_of
from gaugeblock.turns import LEAST_PENALTY, PENALTY, Disclosure, Turns
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_service.cli.files import Overwrite, plain_errors, refuse_inputs
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer, progress_bar
from gaugeblock_service.settings import Settings

if TYPE_CHECKING:
    from gaugeblock_evaluation.asking.episodes import Played
    from gaugeblock_evaluation.asking.run import EvalRun

commands = typer.Typer()

UNSCORED_EXIT = 3


@commands.command("eval")
@with_settings(*LOCAL_SETTINGS)
def evaluate(
    settings: Settings,
    tasks: Annotated[Path, typer.Argument(help="A file that `gaugeblock tasks` wrote.")],
    model: Annotated[str, typer.Option(help="The model's name on its server.")],
    base_url: Annotated[
        str,
        typer.Option(
            envvar="OPENAI_BASE_URL",
            help="An OpenAI-compatible server, such as http://127.0.0.1:8001/v1. Its key is OPENAI_API_KEY.",
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="Where the results go; run again to resume.")],
    samples: Annotated[int, typer.Option(min=1, help="How often to ask each task.")] = 1,
    turns: Annotated[int, typer.Option(min=1, help="The most answers in a sample. A pass ends it.")] = 1,
    feedback: Annotated[Disclosure, typer.Option(help="What the model is told between turns.")] = "names",
    turn_penalty: Annotated[
        float, typer.Option(min=LEAST_PENALTY, max=1, help="Taken from `paid` for each extra turn.")
    ] = PENALTY,
    split: Annotated[str | None, typer.Option(help="Only the tasks of this split, such as test.")] = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=1, help="Only the first tasks.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=1000, help="The most calls at once.")] = 8,
    temperature: Annotated[float | None, typer.Option(min=0, help="Default: the server's.")] = None,
    top_p: Annotated[float | None, typer.Option(min=0, max=1, help="Default: the server's.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Default: the server's.")] = None,
    seed: Annotated[int | None, typer.Option(help="Sent with each sample's number added.")] = None,
    extra_body: Annotated[str, typer.Option(help="More fields for each request, as a JSON object.")] = "{}",
    retries: Annotated[int, typer.Option(min=0, help="How often to try a failed call again.")] = 5,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for one reply.")] = 600,
    drawings: Annotated[
        bool, typer.Option("--drawings", help="Keep a drawing in each result, for the report.")
    ] = False,
    overwrite: Overwrite = False,
    url: Url = None,
    deadline: Deadline = 600,
) -> None:
    """Ask a model a file of tasks, and score its answers. Exits with 3 if some are left unscored."""
    # The OpenAI client takes a second to load, which no other command should wait for.
    from gaugeblock_evaluation.asking.episodes import Episode
    from gaugeblock_evaluation.asking.model import Model
    from gaugeblock_evaluation.asking.run import EvalRun

    given = {"temperature": temperature, "top_p": top_p, "max_tokens": max_tokens, "seed": seed}
    sampling = _fields(extra_body) | {name: value for name, value in given.items() if value is not None}
    server, key = _server(base_url), os.environ.get("OPENAI_API_KEY", "").strip()
    try:
        rules = Turns(turns, turn_penalty, feedback)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None

    with (
        plain_errors(),
        open_scorer(settings, url, deadline) as service,
        contextlib.closing(Model(model.strip(), server, key, sampling, retries, timeout)) as asked,
    ):
        chosen = having(read_tasks(tasks), "split", [split]) if split else read_tasks(tasks)
        labelled = [(task, label_of(task)) for task in chosen[:limit]]
        episodes = [Episode(task, label, sample) for task, label in labelled for sample in range(samples)]
        refuse_inputs(out, [tasks.expanduser()])
        if out.exists() and not out.is_file():
            raise BadFile(f"{out} should be a regular file, since the calls are stored beside it")
        asked.on_pause = lambda seconds: _say(f"The model's server asks for a pause of {seconds:,.0f} s.")
        run = EvalRun(episodes, asked, service, rules, drawings)
        _save(run, len(episodes), out, concurrency, overwrite)

    tally = run.tally
    counts = {"failed model call(s)": tally.failed_calls, "with a bad task": tally.bad_tasks}
    said = [f"{tally.scored:,} of {len(episodes):,} scored"]
    said += [f"{count:,} {what} left unscored" for what, count in counts.items() if count]
    _say(f"{', '.join(said)}. {tally.new_calls:,} new call(s), and {tally.kept_calls:,} from an earlier run.")
    if tally.failed_calls:
        _say(f"Run the command again{' without --overwrite' * overwrite} to retry the failed calls.")
    if tally.scored:
        _say(f"For the figures: gaugeblock report {out}")
    raise typer.Exit(0 if tally.scored == len(episodes) else UNSCORED_EXIT)


def _save(run: "EvalRun", total: int, out: Path, concurrency: int, overwrite: bool) -> None:
    again = f"Run the command again{' without --overwrite' * overwrite} to resume."
    with progress_bar("Samples", total) as advance:

        def on_played(played: "Played") -> None:
            advance(1)
            if played.unscored:
                _say(f"{played.episode.task.place}: {played.unscored.detail}")
            elif played.failure:
                _say(f"{played.episode.task.place}: a later turn was refused: {played.failure}")

        run.on_played = on_played
        run.on_interrupt = lambda: _say("Waiting for the calls under way. Press Ctrl-C again to drop them.")
        try:
            run.save(out, concurrency=concurrency, overwrite=overwrite)
        except BadFile:
            raise
        except GaugeblockError as error:
            raise GaugeblockError(f"{str(error).rstrip('.')}. {again}") from None
        except KeyboardInterrupt:
            _say(f"Interrupted. {again}")
            raise


def _server(base_url: str) -> str:
    server = base_url.strip().rstrip("/").removesuffix("/chat/completions")
    with contextlib.suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(server)).scheme in ("http", "https") and parsed.host:
            return server
    raise typer.BadParameter("should be a URL such as http://127.0.0.1:8001/v1", param_hint="--base-url")


def _fields(extra_body: str) -> dict[str, Any]:
    try:
        fields = json.loads(extra_body)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise typer.BadParameter("""should be an object such as '{"top_k": 20}'""", param_hint="--extra-body")
    if ours := sorted(fields.keys() & {"model", "messages", "n", "stream"}):
        raise typer.BadParameter(f"cannot set {', '.join(ours)}", param_hint="--extra-body")
    return fields


def _say(line: str) -> None:
    sys.stderr.write(f"{printable(line, 2000)}\n")  # in one piece, since threads share it
