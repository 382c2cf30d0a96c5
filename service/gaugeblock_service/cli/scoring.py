"""The command that scores one answer or a file of them."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaugeblock import CadSubmission, Client, Result, Unavailable
from gaugeblock.drawings import MARK
from gaugeblock.errors import InvalidFields
from gaugeblock.fields import BaseSubmission
from gaugeblock.kinds import registry
from gaugeblock.kinds.part.submission import PartAlignment
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import Extraction
from gaugeblock.requirements import load
from gaugeblock.submissions import Alignment, CadScorer, RewardMode, parse_submission, read_reference
from gaugeblock.text import printable
from gaugeblock_evaluation import tables
from gaugeblock_evaluation.answers import Answer, Choices, kind_for
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.scoring import FileRun
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_service.cli.files import Overwrite, check_replaceable, plain_errors, refuse_inputs
from gaugeblock_service.cli.inspection import show_inspection
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer, progress_bar
from gaugeblock_service.local import LocalScorer
from gaugeblock_service.settings import Settings

commands = typer.Typer()

BAD_LINES_EXIT = 3
_ROW_SUFFIXES, _ANSWER_SUFFIXES = (*tables.SUFFIXES, *tables.SPREADSHEETS), (".py", ".md")


@commands.command()
@with_settings(*LOCAL_SETTINGS)
def score(
    settings: Settings,
    file: Annotated[
        Path, typer.Argument(help="One program or reply, or answers as JSON Lines, JSON, CSV or Parquet.")
    ],
    spec: Annotated[
        str | None,
        typer.Option(help="A bundled id such as plate-01, or JSON. In a file: for rows with none."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Where a file's results go; run again to resume. Default: standard output."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one answer's result as JSON.")] = False,
    drawing: Annotated[Path | None, typer.Option(help="Draw one answer's part to this SVG file.")] = None,
    scorer: Annotated[CadScorer | None, typer.Option(help="For CAD. Default: the row's, else 0.4.0.")] = None,
    extraction: Annotated[
        Extraction | None, typer.Option(help="For CAD. Default: the row's, else auto.")
    ] = None,
    reward: Annotated[
        RewardMode | None, typer.Option(help="Not for round trips. Default: the row's, else continuous.")
    ] = None,
    overwrite: Overwrite = False,
    url: Url = None,
    deadline: Deadline = 600,
    reference: Annotated[
        Path | None,
        typer.Option(help="A .step, .stl or .py file to compare with. In a file: for rows with none."),
    ] = None,
    align: Annotated[
        Literal[Alignment, PartAlignment] | None,
        typer.Option(
            help="unit-box is for shapes, and the last three for parts. Default: the row's, else none."
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="For shapes. Default: the row's, else 0.99.")
    ] = None,
    variable: Annotated[
        str | None, typer.Option(help="Not for plates: the variable that holds the part.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="Score as this kind whatever has its fields. Default: the row's, else the one that fits.",
            metavar="|".join(registry.KINDS),
        ),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="For parts, in mm. Default: the row's, else 0.001 of the diagonal.")
    ] = None,
    drawings: Annotated[
        bool, typer.Option("--drawings", help="Keep a drawing in each of a file's results, for the report.")
    ] = False,
    requirements: Annotated[
        Path | None,
        typer.Option(help="A .yaml, .json or .toml file for a design. In a file: for rows with none."),
    ] = None,
) -> None:
    """Inspect one CAD answer, or score a file of answers of any kind. Exits with 3 if some lines are bad."""
    rules: dict[str, object] = {"scorer": scorer, "extraction": extraction, "reward": reward}
    rules |= {"align": align, "threshold": threshold, "variable": variable, "tolerance": tolerance}
    targets = {"--spec": spec, "--reference": reference, "--requirements": requirements}
    suffix, targeted = file.suffix.lower(), [flag for flag, target in targets.items() if target is not None]
    single = suffix in _ANSWER_SUFFIXES or (suffix not in _ROW_SUFFIXES and bool(targeted) and not out)
    if single and not targeted:
        raise typer.BadParameter(
            "one answer needs a spec, such as plate-01, or --reference or --requirements", param_hint="--spec"
        )
    if len(targeted) > 1:
        raise typer.BadParameter(f"does not go with {targeted[0]}", param_hint=targeted[1])
    if single and out:
        raise typer.BadParameter("is for a file of answers; for one answer, use --json", param_hint="--out")
    if drawing and not single:
        raise typer.BadParameter("is for one answer; for a file, use --drawings", param_hint="--drawing")
    if drawings and single:
        raise typer.BadParameter("is for a file; for one answer, use --drawing FILE", param_hint="--drawings")

    with plain_errors(), open_scorer(settings, url, deadline) as service:
        overrides = {name: value for name, value in rules.items() if value is not None}
        wanted = read_reference(reference) if reference else None
        choices = Choices(
            overrides, spec, wanted, kind, drawings, load(requirements) if requirements else None
        )
        inputs = [path for path in (file, reference, requirements) if path and path.exists()]
        _check(choices)
        if out:
            refuse_inputs(out, inputs)
        if not single:
            _score_rows(file, out, choices, service, overwrite)
            return
        if drawing:
            check_replaceable(drawing, inputs, mark=MARK.encode(), overwrite=overwrite)
        answer = {"completion": _reply(file), **choices.defaults}
        submission = parse_submission({**answer, **overrides, "kind": kind or kind_for(answer, choices).name})
        require_ready(service)
        # An older service would refuse the field.
        if (
            drawing
            and registry.named(submission.kind).drawable
            and "drawing_bytes" in service.info()["limits"]
        ):
            submission = submission.model_copy(update={"drawing": True})
        result = service.score(submission)
        if as_json:
            typer.echo(json.dumps(result.model_dump(exclude={"drawing"}), indent=2))
        else:
            show_inspection(result)
        if drawing:
            drawing.write_text(result.drawing or _stand_in(submission, result), "utf-8")


def _check(choices: Choices) -> None:
    """Tell a wrong flag once, and not for every row. It is wrong if no kind that has the field takes it."""
    kinds = [registry.named(choices.kind)] if choices.kind is not None else []
    for name, value in (choices.defaults | choices.overrides).items():
        refusals = []
        for kind in (*kinds, *registry.KINDS.values()):
            if name not in kind.submission.model_fields:
                continue
            try:
                parse_submission(kind.example | {name: value})
                break
            except InvalidFields as refusal:
                refusals.append(refusal)
        else:
            raise refusals[0]


def _reply(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as text:
            return text.read(MAX_MODEL_TEXT_BYTES + 1)
    except UnicodeDecodeError:
        raise BadFile(f"{file} is not UTF-8; save it as UTF-8") from None


def _stand_in(submission: BaseSubmission, result: Result) -> str:
    """The file is always written, or an earlier answer's drawing would be taken for this one's."""
    from gaugeblock_evaluation import rendering  # other commands need no templates

    why = "The part could not be drawn" if result.checks else "Nothing was built"
    typer.echo(f"{why}.", err=True)
    if not isinstance(submission, CadSubmission):
        return rendering.notice(why)
    return rendering.drawing(
        submission.plate, Measured.model_validate(result.measured) if result.measured else None
    )


def _score_rows(
    file: Path, out: Path | None, choices: Choices, service: Client | LocalScorer, overwrite: bool
) -> None:
    for path in filter(None, (file, out)):
        if path.exists() and not path.is_file():
            raise BadFile(f"{path} should be a regular file, since it is read more than once")
    run = FileRun(file, choices, service)
    with progress_bar("Answers", run.rows, hidden=not out and sys.stdout.isatty()) as advance:

        def on_result(answer: Answer, result: Result) -> None:
            advance(1)
            if result.status == "invalid":
                print(printable(f"{file}, {answer.place}: {result.detail}", 2000), file=sys.stderr)

        run.on_result = on_result
        if out:
            _save(run, out, overwrite)
        else:
            run.write(lambda row: typer.echo(row, nl=False))
    tally = run.tally
    counts = {"failed model call(s) left unscored": tally.failed_calls, "bad line(s)": tally.bad_lines}
    said = [f"{tally.scored:,} of {run.rows:,} scored", *(f"{n:,} {what}" for what, n in counts.items() if n)]
    resumed = f" {tally.resumed:,} row(s) were kept from an earlier run." if tally.resumed else ""
    typer.echo(f"{', '.join(said)}.{resumed}", err=True)
    raise typer.Exit(BAD_LINES_EXIT if tally.bad_lines else 0)


def _save(run: FileRun, out: Path, overwrite: bool) -> None:
    again = f"Run the command again{' without --overwrite' if overwrite else ''} to resume."
    try:
        run.save(out, overwrite=overwrite)
    except Unavailable as outage:
        raise Unavailable(f"{outage}. {again}") from None
    except KeyboardInterrupt:
        print(f"Interrupted. {again}", file=sys.stderr)
        raise
