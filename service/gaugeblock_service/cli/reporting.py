"""The commands that compare models. Their modules load on use, to keep every other command's start quick."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaugeblock.requirements import load
from gaugeblock.tasks.sampler import Split
from gaugeblock_evaluation.baselines import BASELINES, baseline_answers
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.task_baselines import TASK_BASELINES, task_baseline_answers
from gaugeblock_service.cli.designs import try_lazy_answers
from gaugeblock_service.cli.files import (
    Overwrite,
    check_replaceable,
    plain_errors,
    refuse_inputs,
    with_folder,
)
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer
from gaugeblock_service.settings import Settings

if TYPE_CHECKING:
    from gaugeblock_evaluation.exports import Table

commands = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Threshold = Annotated[
    float | None, typer.Option(help="For shapes: judge every row again by this IoU. Nothing is rebuilt.")
]
Csv = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Also write the tables here, as CSV.")]
Parquet = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Also write the tables here, as Parquet.")
]


@commands.command()
def report(
    results: Annotated[list[Path], typer.Argument(help="Files that `gaugeblock score` wrote, oldest first.")],
    html: Annotated[
        Path | None, typer.Option(help="Also write one self-contained page to this file.")
    ] = None,
    as_json: AsJson = False,
    examples: Annotated[
        int, typer.Option(min=0, help="Failed answers on the page, per model and mistake.")
    ] = 3,
    overwrite: Overwrite = False,
    tasks: Annotated[int, typer.Option(min=0, help="Tasks on the page, hardest first, per kind.")] = 200,
    threshold: Threshold = None,
    csv: Csv = None,
    parquet: Parquet = None,
) -> None:
    """Rank models, and show why their answers failed."""
    from gaugeblock_evaluation.exports import report_tables
    from gaugeblock_evaluation.rendering import page
    from gaugeblock_evaluation.report import build_report
    from gaugeblock_service.cli.tables import show_report

    _check(threshold, csv, parquet)
    with plain_errors():
        if html:
            check_replaceable(html, results, mark=b'class="gaugeblock-report"', overwrite=overwrite)
        distinct = list({path.resolve(): path for path in results}.values())
        whole = bool(html or csv or parquet)
        findings = build_report(distinct, examples if html else 0, threshold=threshold, whole=whole)
        if csv or parquet:
            _export(report_tables(findings), csv, parquet, results, overwrite)
        if html:
            with_folder(html).write_text(page(findings, tasks), "utf-8")
        if as_json:
            typer.echo(json.dumps(findings.as_json(), indent=2))
        else:
            show_report(findings)


@commands.command()
def compare(
    a: Annotated[str, typer.Argument(help="One model's results file, or a model's name.")],
    b: Annotated[str, typer.Argument(help="Likewise. Differences are B less A.")],
    results: Annotated[
        list[Path] | None, typer.Argument(help="The results files in which to find models given by name.")
    ] = None,
    as_json: AsJson = False,
    top: Annotated[int, typer.Option(min=0, help="How many of the tasks that moved most to print.")] = 10,
    threshold: Threshold = None,
    csv: Csv = None,
    parquet: Parquet = None,
    overwrite: Overwrite = False,
) -> None:
    """Pair two models on the tasks that both answered, and give the difference with its interval."""
    from gaugeblock_evaluation import comparison
    from gaugeblock_evaluation.exports import comparison_tables
    from gaugeblock_service.cli.tables import show_comparison

    _check(threshold, csv, parquet)
    with plain_errors():
        found = comparison.compare(a, b, results or [], threshold=threshold)
        if csv or parquet:
            inputs = [path for path in (Path(a), Path(b), *(results or ())) if path.exists()]
            _export(comparison_tables(found), csv, parquet, inputs, overwrite)
        if as_json:
            typer.echo(json.dumps(found.as_json(), indent=2))
        else:
            show_comparison(found, top)


def _check(threshold: float | None, csv: Path | None, parquet: Path | None) -> None:
    # At 0, a row with no overlap does not tell whether its reward is binary, and so what it would become.
    if threshold is not None and not 0 < threshold <= 1:
        raise typer.BadParameter(
            "should be an IoU over 0 and at most 1, such as 0.9", param_hint="--threshold"
        )
    for flag, folder in {"--csv": csv, "--parquet": parquet}.items():
        if folder and not folder.is_dir() and (folder.exists() or folder.suffix.lower() == f".{flag[2:]}"):
            raise typer.BadParameter("should be a folder, since there are several tables", param_hint=flag)


def _export(
    tables: "dict[str, Table]", csv: Path | None, parquet: Path | None, inputs: list[Path], overwrite: bool
) -> None:
    """Writes empty tables too, so that none is left from another report."""
    from gaugeblock_evaluation.tables.writing import Format, was_written_here, write_table

    folders: dict[Format, Path | None] = {"csv": csv, "parquet": parquet}
    files = [
        (folder / f"{name}.{form}", form, rows)
        for form, folder in folders.items()
        for name, rows in tables.items()
        if folder
    ]
    for path, form, _ in files:
        refuse_inputs(path, inputs)
        if path.is_file() and path.stat().st_size and not overwrite and not was_written_here(path, form):
            raise BadFile(
                f"{path} exists, and this command did not write it. Pass --overwrite to replace it."
            )
    for path, form, rows in files:
        write_table(with_folder(path), form, rows)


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
    with_folder(out).write_bytes(rows)
