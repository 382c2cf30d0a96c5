"""The command that makes tasks of the user's own parts."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gaugeblock import InvalidSubmission
from gaugeblock.kinds.part.submission import PartAlignment
from gaugeblock.submissions import Alignment
from gaugeblock.tasks.corpus import TEST_SHARE
from gaugeblock.tasks.files import BadTasks, shown
from gaugeblock.tasks.rows import Row
from gaugeblock.text import printable
from gaugeblock_evaluation import tables
from gaugeblock_evaluation.own_parts.checking import KINDS, checked, checked_options
from gaugeblock_evaluation.own_parts.drafts import Draft, Found
from gaugeblock_evaluation.own_parts.folders import read_folder
from gaugeblock_evaluation.own_parts.indexes import read_index
from gaugeblock_evaluation.own_parts.rows import task_rows
from gaugeblock_evaluation.own_parts.splits import splits_of
from gaugeblock_service.cli.files import plain_errors, refuse_inputs
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer, progress_bar
from gaugeblock_service.cli.task_output import LanguageFlag, Output, tell, write_rows
from gaugeblock_service.settings import Settings

commands = typer.Typer()

_DEFAULTS = {"kind": "part"}
_INDEXES = (*tables.SUFFIXES, *tables.SPREADSHEETS)


@commands.command("from")
@with_settings(*LOCAL_SETTINGS)
def export_own_parts(
    settings: Settings,
    source: Annotated[
        Path, typer.Argument(help="A folder of parts with prompts or pictures, or a table that lists them.")
    ],
    kind: Annotated[
        str | None,
        typer.Option(help="Only shape takes STL. Default: the row's, else part.", metavar="|".join(KINDS)),
    ] = None,
    align: Annotated[
        Literal[Alignment, PartAlignment] | None,
        typer.Option(
            help="unit-box is for shapes, and the last three for parts. Default: the row's, else none."
        ),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="For parts, in mm. Default: the row's, else 0.001 of the diagonal.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="For shapes. Default: the row's, else 0.99.")
    ] = None,
    split: Annotated[
        Literal["train", "test", "all"], typer.Option(case_sensitive=False, help="Which tasks to write.")
    ] = "train",
    test_share: Annotated[float, typer.Option(help="The share of references that is held out.")] = TEST_SHARE,
    language: LanguageFlag = None,
    link: Annotated[
        bool, typer.Option("--link", help="Name each reference by its absolute path, and do not embed it.")
    ] = False,
    url: Url = None,
    deadline: Deadline = 600,
    output: Output = None,
) -> None:
    """Tasks of your own STEP files or programs. Checks every reference, and lists what it leaves out."""
    flags = {
        "kind": kind,
        "align": align,
        "tolerance": tolerance,
        "threshold": threshold,
        "language": language,
    }
    overrides = {name: value for name, value in flags.items() if value is not None}
    if not 0 <= test_share <= 1:
        raise typer.BadParameter("should be between 0 and 1", param_hint="--test-share")
    with plain_errors(), open_scorer(settings, url, deadline) as service:
        found = _find(source)
        _check_flags(overrides, found)
        if output:
            refuse_inputs(output, filter(os.path.exists, found.files))
        splits = splits_of(found.drafts, test_share)
        with progress_bar("References", len(found.drafts)) as advance:
            drafts = list(checked(found, _DEFAULTS, overrides, service, advance))
        rows = list(task_rows(drafts, splits, found, link=link))
        _tell_findings(found, drafts, rows)
        if not rows:
            raise BadTasks(f"nothing in {shown(source)} makes a task")
        if not (chosen := [row for row in rows if split in ("all", row["split"])]):
            raise BadTasks(f"no task is in the {split} split: change --test-share, or pass --split all")
        write_rows(({**row, "extra_info": {"index": index}} for index, row in enumerate(chosen)), output)


def _find(source: Path) -> Found:
    if source.is_dir():
        found = read_folder(source)
        if not found.drafts and (index := next(filter(_is_index, sorted(source.iterdir())), None)):
            tell(f"if {shown(index)} lists the parts, give that file in place of the folder")
        return found
    source.stat()
    if not _is_index(source):
        raise BadTasks(f"{shown(source)} should be a folder, or an index in CSV, JSON Lines, JSON or Parquet")
    return read_index(source)


def _is_index(path: Path) -> bool:
    return path.suffix.lower() in _INDEXES and path.is_file()


def _check_flags(overrides: dict[str, Any], found: Found) -> None:
    """Tell a wrong flag once, and not for every part. It is wrong if it suits none of their kinds."""
    refusals = []
    kinds = dict.fromkeys(str(draft.options.get("kind", _DEFAULTS["kind"])) for draft in found.drafts)
    for kind in [kind for kind in kinds if kind in KINDS] or [_DEFAULTS["kind"]]:
        try:
            checked_options({"kind": kind, **overrides})
            return
        except InvalidSubmission as refusal:
            refusals.append(refusal)
    raise typer.BadParameter(f"--{refusals[0]}")


def _tell_findings(found: Found, drafts: list[Draft], rows: list[Row]) -> None:
    for lead, remarks in (("", found.notes), ("left out ", found.left_out)):
        for place, why in remarks:
            tell(printable(f"{lead}{place}: {why}", 1000))
    if unposed := sum(not draft.prompt and "align" not in draft.options for draft in drafts):
        tell(
            f"{unposed:,} task(s) have only a picture. Unless it gives the sizes and the origin, pass --align"
        )
    counts = Counter(row["split"] for row in rows)
    tell(f"{counts['train']:,} train and {counts['test']:,} test task(s); {len(found.left_out):,} left out")
