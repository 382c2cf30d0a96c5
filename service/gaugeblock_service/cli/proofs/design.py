"""The proof of the `design` kind, and its table."""

import typer
from rich.console import Console
from rich.table import Column, Table

from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_evaluation.validation.design import trial
from gaugeblock_service.cli.proofs.base import Choice, Verdict, list_mistakes, share
from gaugeblock_service.cli.scorers import progress_bar


def prove(choice: Choice, service: BlockingScorer) -> Verdict:
    choice.refuse_cad_flags()
    checks = choice.among(list(CHECKS))
    cases = [case for case in trial.all_cases() if case.check in checks]
    if choice.sample:
        cases = trial.sample(cases, choice.sample, choice.seed)
    with progress_bar("Cases", len(cases)) as advance:
        require_ready(service)
        findings = trial.run_trial(cases, service, advance)
    return Verdict(findings, not findings.mistakes, lambda: _show(findings))


def _show(findings: trial.Findings) -> None:
    headings = ("Cases", "False pass", "False rejection")
    table = Table("Check", *(Column(heading, justify="right") for heading in headings), box=None)
    for name, row in (*sorted(findings.checks.items()), ("Total", findings.total)):
        errors = share(row.false_pass, row.wrong), share(row.false_rejection, row.right)
        table.add_row(
            name,
            f"{row.right + row.wrong:,}",
            *errors,
            style="red" if row.false_pass or row.false_rejection else None,
        )
    Console().print(table)
    list_mistakes(
        [
            f"{each.error.replace('_', ' ')}: {each.check}, {each.family}, {each.style}: {each.detail}"
            for each in findings.mistakes
        ]
    )
    typer.echo("FAILED" if findings.mistakes else "Passed: no false pass and no false rejection.")
