"""The proof of the `part` kind, and its table beside IoU's."""

import typer
from rich.console import Console
from rich.table import Column, Table

from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_evaluation.validation.part import suite, trial
from gaugeblock_evaluation.validation.part.catalogue import PARTS
from gaugeblock_evaluation.validation.part.findings import ORDERINGS_WANTED, Counts, Findings, Mistake
from gaugeblock_service.cli.proofs.base import Choice, Verdict, list_mistakes, share
from gaugeblock_service.cli.scorers import progress_bar

_ERRORS = ("False pass", "False rejection", "Out of order")
# Narrower, and the figures would be cut short.
_LEAST_WIDTH = 130


def prove(choice: Choice, service: BlockingScorer) -> Verdict:
    choice.refuse_cad_flags()
    cases = suite.cases(PARTS[name] for name in choice.among(list(PARTS)))
    if choice.sample:
        cases = suite.sample(cases, choice.sample, choice.seed)
    with progress_bar("Variants", len(trial.variants(cases))) as advance:
        require_ready(service)
        findings = trial.run_trial(cases, service, advance)
    return Verdict(findings, findings.passed, lambda: _show(findings))


def _show(findings: Findings) -> None:
    headings = ("Variants", *(f"{judge}\n{error}" for judge in ("part", "IoU") for error in _ERRORS))
    table = Table(
        "Property and family",
        *(Column(heading, justify="right") for heading in headings),
        title=f"Parts: {len(findings.parts)}. Variants: {findings.variants:,}. Pairs: {findings.pairs:,}.",
        caption=f"IoU: each result's iou metric as its reward, with a pass at {trial.IOU_PASS} or more.",
        box=None,
    )
    for name in sorted(findings.properties, key=list(suite.PROPERTIES).index):
        counts = findings.properties[name]
        table.add_row(name, *_cells(counts), style="bold" if counts.sound else "bold red")
        for family, within in counts.families.items():
            table.add_row(f"  {family}", *_cells(within), style=None if within.sound else "red")
    table.add_row("Total", *_cells(findings), style="bold")
    Console(width=max(Console().width, _LEAST_WIDTH)).print(table)
    if findings.not_built:
        typer.echo(f"{findings.not_built:,} variants gave no valid solid to compare, so they prove nothing.")
    verdicts_first = sorted(findings.mistakes, key=lambda mistake: mistake.error == "misordered")
    list_mistakes([_describe(mistake) for mistake in verdicts_first])
    proved = f"no false pass or rejection, and each ordering holds on {ORDERINGS_WANTED:.0%} of pairs or more"
    typer.echo(f"Passed: {proved}." if findings.passed else "FAILED")


def _cells(counts: Counts) -> list[str]:
    cells = [f"{counts.variants:,}"]
    for errors in (counts.reward, counts.iou):
        cells += [
            share(errors.false_pass, counts.wrong),
            share(errors.false_rejection, counts.right),
            share(errors.misordered, counts.pairs),
        ]
    return cells


def _describe(mistake: Mistake) -> str:
    subject, *rivals = mistake.scored
    others = " or ".join(f"{rival.reward} ({rival.variant})" for rival in rivals)
    wanted = f"{mistake.wanted} {others}".strip()
    found = f"{subject.outcome} at {subject.reward}, wanted {wanted}"
    why = f"; {subject.detail}" if mistake.error in ("not built", "false rejection") else ""
    return f"{mistake.part}, {subject.variant} (align {subject.align}): {found}{why}"
