"""One result as an inspection table."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gaugeblock import Result
from gaugeblock.kinds.referenced import MISPLACED, misplacement_in_words
from gaugeblock.text import printable
from gaugeblock_evaluation.stored import feedback_of


def show_inspection(result: Result) -> None:
    console = Console()
    table = Table("Check", "Measured", "Wanted", "Verdict", box=None)
    table.columns[0].no_wrap = True
    for check in result.checks:
        cells = (check.name, check.measured or check.detail, check.wanted)
        verdict = Text("pass", "green") if check.passed else Text("FAIL", "bold red")
        table.add_row(*(Text(printable(cell)) for cell in cells), verdict)
    console.print(table if result.checks else Text(printable(result.detail)))
    if result.cause in MISPLACED and result.measured:
        console.print(Text(printable(f"Why: {misplacement_in_words(result.measured['misplacement'])}.", 600)))
    if result.checks and (extras := feedback_of(result.kind).shown_metrics):
        console.print(Text(", ".join(f"{name} {result.metrics[name]:.4g}" for name in extras)))
    console.print(
        Text(printable(f"Reward {result.reward:g} ({result.outcome}), scorer {result.scorer}"), "bold")
    )
