"""Scoring many answers for `gaugeblock score`, and telling what was left unscored."""

import sys
from pathlib import Path

import typer

from gaugeblock import Client, Result, Unavailable
from gaugeblock.text import printable
from gaugeblock_evaluation.answer_folders import AnswerFolder
from gaugeblock_evaluation.answers import Answer, Choices
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.pairing import Pairing, names_several
from gaugeblock_evaluation.scoring import FileRun
from gaugeblock_service.cli.files import refuse_inputs
from gaugeblock_service.cli.scorers import progress_bar
from gaugeblock_service.local import LocalScorer

BAD_LINES_EXIT = 3


def score_rows(
    file: Path,
    out: Path | None,
    choices: Choices,
    service: Client | LocalScorer,
    overwrite: bool,
    *,
    as_jobs: bool,
) -> None:
    source = _source(file, out, choices)
    run = FileRun(source, choices, service, as_jobs=as_jobs)

    def where(answer: Answer) -> str:
        if isinstance(source, AnswerFolder):
            return str(source.pattern.root / answer.place)
        return f"{file}, {answer.place}"

    def on_bad_reference(answer: Answer, result: Result) -> None:
        task = f"Task {answer.task}" if answer.task else f"The task of {where(answer)}"
        path = f" ({answer.origin.file})" if answer.origin.file else ""
        _say(f"{task}{path} is dropped for every model: {result.detail}")

    with progress_bar("Answers", run.rows, hidden=not out and sys.stdout.isatty()) as advance:

        def on_result(answer: Answer, result: Result) -> None:
            advance(1)
            if result.status == "invalid" and not result.bad_reference:
                _say(f"{where(answer)}: {result.detail}")

        run.on_result, run.on_bad_reference = on_result, on_bad_reference
        if out:
            _save(run, out, overwrite)
        else:
            run.write(lambda row: typer.echo(row, nl=False))
    for gap in source.gaps() if isinstance(source, AnswerFolder) else ():
        _say(gap)
    _say(_summary(run))
    raise typer.Exit(BAD_LINES_EXIT if run.tally.bad_lines else 0)


def _source(file: Path, out: Path | None, choices: Choices) -> Path | AnswerFolder:
    """Raises BadFile if writing to `out` would cost the user any of its files."""
    pairing = next((each for each in choices.defaults.values() if isinstance(each, Pairing)), None)
    folder = AnswerFolder(file, pairing) if names_several(file) else None
    if folder and not choices.defaults and "spec_id" not in folder.pattern.names:
        raise typer.BadParameter(
            "answers' files need --reference, --requirements, --spec or a {spec_id} in their pattern"
        )
    for path in filter(None, (None if folder else file, out)):
        if path.exists() and not path.is_file():
            raise BadFile(f"{path} should be a regular file, since it is read more than once")
    if out:
        inputs = [match.path for match in folder.files] if folder else [file]
        inputs += [path for paths in pairing.files.values() for path in paths] if pairing else ()
        refuse_inputs(out, filter(Path.exists, inputs))
    return folder or file


def _save(run: FileRun, out: Path, overwrite: bool) -> None:
    again = f"Run the command again{' without --overwrite' if overwrite else ''} to resume."
    try:
        run.save(out, overwrite=overwrite)
    except Unavailable as outage:
        raise Unavailable(f"{outage}. {again}") from None
    except KeyboardInterrupt:
        _say(f"Interrupted. {again}")
        raise


def _summary(run: FileRun) -> str:
    tally = run.tally
    counts = {
        "failed model call(s) left unscored": tally.failed_calls,
        f"dropped for {len(tally.dropped):,} bad reference(s)": tally.dropped.total(),
        "bad line(s)": tally.bad_lines - tally.dropped.total(),
    }
    said = [f"{tally.scored:,} of {run.rows:,} scored", *(f"{n:,} {what}" for what, n in counts.items() if n)]
    resumed = f" {tally.resumed:,} row(s) were kept from an earlier run." if tally.resumed else ""
    return f"{', '.join(said)}.{resumed}"


def _say(text: str) -> None:
    """Not through Typer, which would write past the progress bar."""
    print(printable(text, 2000), file=sys.stderr)
