"""The command that scores one answer or a file of them."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaugeblock import CadSubmission, Result
from gaugeblock.drawings import MARK
from gaugeblock.errors import InvalidFields
from gaugeblock.fields import BaseSubmission
from gaugeblock.kinds import registry
from gaugeblock.kinds.part.submission import PartAlignment
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.replies import Extraction
from gaugeblock.requirements import load
from gaugeblock.submissions import Alignment, CadScorer, RewardMode, parse_submission, read_reference
from gaugeblock_evaluation import tables
from gaugeblock_evaluation.answer_folders import NOT_UTF8, read_reply
from gaugeblock_evaluation.answers import Choices, kind_for
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.pairing import Pairing, names_several
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_service.cli.file_runs import BAD_LINES_EXIT, score_rows
from gaugeblock_service.cli.files import Overwrite, check_replaceable, plain_errors, with_folder
from gaugeblock_service.cli.inspection import show_inspection
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Jobs, Url, open_scorer
from gaugeblock_service.settings import Settings

__all__ = ["BAD_LINES_EXIT", "commands", "score"]

commands = typer.Typer()

_ROW_SUFFIXES, _ANSWER_SUFFIXES = (*tables.SUFFIXES, *tables.SPREADSHEETS), (".py", ".md")


@commands.command()
@with_settings(*LOCAL_SETTINGS)
def score(
    settings: Settings,
    file: Annotated[
        Path,
        typer.Argument(
            help="One program or reply; answers as JSON Lines, JSON, CSV or Parquet; or answers' files, as a "
            "folder or a pattern such as 'runs/{model}/{id}/answer.py'."
        ),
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
        typer.Option(
            help="A .step, .stl or .py file to compare with. For many answers: for those with none, and it "
            "may be a folder or a pattern such as 'parts/{id}.step'."
        ),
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
        typer.Option(help="A .yaml, .json or .toml file for a design. For many answers: as --reference."),
    ] = None,
    relative_to: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="Where the paths in a file's rows start. Default: its folder, or where results were scored.",
        ),
    ] = None,
    jobs: Jobs = False,
) -> None:
    """Inspect one CAD answer, or score many of any kind. Exits with 3 if some lines or references are bad."""
    rules: dict[str, object] = {"scorer": scorer, "extraction": extraction, "reward": reward}
    rules |= {"align": align, "threshold": threshold, "variable": variable, "tolerance": tolerance}
    targets = {"--spec": spec, "--reference": reference, "--requirements": requirements}
    suffix, targeted = file.suffix.lower(), [flag for flag, target in targets.items() if target is not None]
    single = suffix in _ANSWER_SUFFIXES or (suffix not in _ROW_SUFFIXES and bool(targeted) and not out)
    single = single and not names_several(file)
    flag, target = ("reference", reference) if reference else ("requirements", requirements)
    paired = bool(target and names_several(target))
    if single and paired:
        raise typer.BadParameter("should be one file, for one answer", param_hint=f"--{flag}")
    if single and not targeted:
        raise typer.BadParameter(
            "one answer needs a spec, such as plate-01, or --reference or --requirements", param_hint="--spec"
        )
    if len(targeted) > 1:
        raise typer.BadParameter(f"does not go with {targeted[0]}", param_hint=targeted[1])
    if single and out:
        raise typer.BadParameter("is for a file of answers; for one answer, use --json", param_hint="--out")
    if jobs and (single or url is None):
        raise typer.BadParameter("is for a file of answers, with --url", param_hint="--jobs")
    if drawing and not single:
        raise typer.BadParameter("is for one answer; for a file, use --drawings", param_hint="--drawing")
    if drawings and single:
        raise typer.BadParameter("is for a file; for one answer, use --drawing FILE", param_hint="--drawings")

    with plain_errors(), open_scorer(settings, url, deadline) as service:
        overrides = {name: value for name, value in rules.items() if value is not None}
        wanted = read_reference(reference) if reference and not paired else None
        needs = load(requirements) if requirements and not paired else None
        choices = Choices(overrides, spec, wanted, kind, drawings, needs, relative_to)
        _check(choices)
        if not single:
            pairing = Pairing(flag, target) if target else None
            choices = dataclasses.replace(
                choices,
                reference=pairing if reference else None,
                requirements=pairing if requirements else None,
            )
            score_rows(file, out, choices, service, overwrite, as_jobs=jobs)
            return
        inputs = [path for path in (file, target) if path and path.exists()]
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
            with_folder(drawing).write_text(result.drawing or _stand_in(submission, result), "utf-8")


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
        return read_reply(file)
    except UnicodeDecodeError:
        raise BadFile(f"{file} {NOT_UTF8}") from None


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
