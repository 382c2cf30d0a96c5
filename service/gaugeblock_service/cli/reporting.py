"""The commands that compare models. Their modules load on use, to keep every other command's start quick."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gaugeblock.requirements import load
from gaugeblock.tasks.sampler import Split
from gaugeblock_evaluation.baselines import BASELINES, baseline_answers
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.task_baselines import TASK_BASELINES, task_baseline_answers
from gaugeblock_service.cli.designs import try_lazy_answers
from gaugeblock_service.cli.files import Overwrite, check_replaceable, plain_errors, refuse_inputs
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer
from gaugeblock_service.settings import Settings

commands = typer.Typer()


@commands.command()
def report(
    results: Annotated[list[Path], typer.Argument(help="Files that `gaugeblock score` wrote, oldest first.")],
    html: Annotated[
        Path | None, typer.Option(help="Also write one self-contained page to this file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    examples: Annotated[
        int, typer.Option(min=0, help="Failed answers on the page, per model and mistake.")
    ] = 3,
    overwrite: Overwrite = False,
) -> None:
    """Rank models, and show why their answers failed."""
    from gaugeblock_evaluation.rendering import page
    from gaugeblock_evaluation.report import build_report
    from gaugeblock_service.cli.tables import show_report

    with plain_errors():
        if html:
            check_replaceable(html, results, mark=b'class="gaugeblock-report"', overwrite=overwrite)
        distinct = {path.resolve(): path for path in results}
        findings = build_report(list(distinct.values()), examples if html else 0)
        if html:
            html.write_text(page(findings), "utf-8")
        if as_json:
            typer.echo(json.dumps(findings.as_json(), indent=2))
        else:
            show_report(findings)


@commands.command()
@with_settings(*LOCAL_SETTINGS)
def baselines(
    settings: Settings,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"Any of {', '.join(BASELINES)}; with --tasks, {', '.join(TASK_BASELINES)}. Default: all."
        ),
    ] = None,
    split: Annotated[Split, typer.Option(help="The specs to answer.")] = "eval",
    out: Annotated[Path | None, typer.Option(help="Where the answers go. Default: standard output.")] = None,
    overwrite: Overwrite = False,
    requirements: Annotated[
        Path | None, typer.Option(help="Show what lazy answers earn against this file, in place of plates.")
    ] = None,
    url: Url = None,
    deadline: Deadline = 600,
    tasks: Annotated[
        Path | None, typer.Option(help="Answer this file of part or design tasks, in place of plates.")
    ] = None,
) -> None:
    """Write answers that need no model, to score and report beside those of models."""
    if requirements and (names or tasks):
        raise typer.BadParameter(
            "does not go with --tasks, or the names of baselines", param_hint="--requirements"
        )
    if requirements:
        with plain_errors(), open_scorer(settings, url, deadline) as service:
            rows = try_lazy_answers(load(requirements), service)
            if out:
                refuse_inputs(out, [requirements])
                _save(rows, out, overwrite)
        return
    known = list(TASK_BASELINES if tasks else BASELINES)
    if unknown := [name for name in names or () if name not in known]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of {', '.join(known)}")
    chosen = list(dict.fromkeys(names or known))
    with plain_errors():
        answers = (
            task_baseline_answers(tasks, chosen)
            if tasks
            else (row for name in chosen for row in baseline_answers(name, split))
        )
        rows = "".join(f"{json.dumps(row)}\n" for row in answers).encode()
        if not out:
            typer.echo(rows, nl=False)
            return
        refuse_inputs(out, [tasks] if tasks else [])
        _save(rows, out, overwrite)


def _save(rows: bytes, out: Path, overwrite: bool) -> None:
    if out.is_file() and not overwrite and out.stat().st_size and out.read_bytes() != rows:
        raise BadFile(f"{out} exists. Pass --overwrite to replace it.")
    out.write_bytes(rows)
