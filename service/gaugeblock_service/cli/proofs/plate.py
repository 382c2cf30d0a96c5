"""The proof of the `cad` kind, and its table."""

import typer
from rich.console import Console
from rich.table import Column, Table

from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_evaluation.validation import trial
from gaugeblock_evaluation.validation.mutants import mutants
from gaugeblock_service.cli.proofs.base import Choice, Verdict, list_mistakes, share
from gaugeblock_service.cli.scorers import progress_bar


def prove(choice: Choice, service: BlockingScorer) -> Verdict:
    suite = choice.suite or choice.scorer
    every = list(mutants(suite))
    names = choice.among(list(dict.fromkeys(str(mutant.spec.id) for mutant in every)))
    chosen = [mutant for mutant in every if mutant.spec.id in names]
    if choice.sample:
        chosen = trial.sample(chosen, choice.sample, choice.seed)
    with progress_bar("Mutants", len(chosen)) as advance:
        require_ready(service)
        findings = trial.run_trial(chosen, service, scorer=choice.scorer, suite=suite, advance=advance)
    return Verdict(findings, not findings.mistakes, lambda: _show(findings))


def _show(findings: trial.Findings) -> None:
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
    list_mistakes([_describe(mistake) for mistake in findings.mistakes])
    typer.echo(
        "FAILED" if findings.mistakes else "Passed: no wrong part paid in full, no right part rejected."
    )


def _describe(mistake: trial.Mistake) -> str:
    failures = ", ".join(mistake.expected_failures)
    wanted = f"should fail {failures}" if failures else mistake.detail
    return f"{mistake.spec_id}, {mistake.change}: scored {mistake.reward}; {wanted}"
