"""The command that proves a scorer."""

from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table

from gaugeblock.submissions import CadScorer
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_evaluation.validation import trial
from gaugeblock_evaluation.validation.mutants import mutants
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer, progress_bar
from gaugeblock_service.settings import Settings

commands = typer.Typer()

_LISTED_MISTAKES = 10


@commands.command()
@with_settings(*LOCAL_SETTINGS)
def validate(
    settings: Settings,
    scorer: Annotated[CadScorer, typer.Option(help="The scorer to put on trial.")] = "0.4.0",
    suite: Annotated[
        CadScorer | None,
        typer.Option(help="The mutants, and what counts as right. Default: the scorer's own."),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Run only this many mutants.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every mistake's program.")
    ] = False,
    url: Url = None,
    deadline: Deadline = 600,
) -> None:
    """Score parts with one known change each. Fails if a wrong one is paid in full or a right one is not."""
    suite = suite or scorer
    chosen = list(mutants(suite))
    if sample:
        chosen = trial.sample(chosen, sample, seed)
    with open_scorer(settings, url, deadline) as service, progress_bar("Mutants", len(chosen)) as advance:
        require_ready(service)
        findings = trial.run_trial(chosen, service, scorer=scorer, suite=suite, advance=advance)
    if as_json:
        typer.echo(findings.model_dump_json(indent=2))
    else:
        _show(findings)
    raise typer.Exit(1 if findings.mistakes else 0)


def _show(findings: trial.Findings) -> None:
    def share(count: int, total: int) -> str:
        return f"{count:,} of {total:,}" if total else "-"

    headings = ("Mutants", "False full credit", "False rejection", "Same failed checks")
    table = Table(
        "Family",
        *(Column(heading, justify="right") for heading in headings),
        title=f"Scorer {findings.scorer} on suite {findings.suite}",
        box=None,
    )
    for family, counts in [*findings.families.items(), ("total", findings)]:
        table.add_row(
            family,
            f"{counts.mutants:,}",
            share(counts.false_full_credit, counts.wrong),
            share(counts.false_rejection, counts.right),
            share(counts.same_failed_checks, counts.wrong + counts.right),
            style="red" if counts.false_full_credit or counts.false_rejection else None,
        )
    Console().print(table)
    if findings.not_built:
        typer.echo(f"{findings.not_built:,} mutants did not build, so their checks were not tried.")
    for mistake in findings.mistakes[:_LISTED_MISTAKES]:
        wanted = (
            f"should fail {', '.join(mistake.expected_failures)}"
            if mistake.expected_failures
            else mistake.detail
        )
        typer.echo(f"{mistake.spec_id}, {mistake.change}: scored {mistake.reward}; {wanted}")
    if (unlisted := len(findings.mistakes) - _LISTED_MISTAKES) > 0:
        typer.echo(f"... and {unlisted:,} more, which --json lists.")
    typer.echo(
        "FAILED" if findings.mistakes else "Passed: no wrong part paid in full, no right part rejected."
    )
