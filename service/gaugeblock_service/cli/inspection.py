"""One result as an inspection table."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gaugeblock import Result
from gaugeblock.text import printable

# For the checks whose detail does not always say what was wanted.
_WANTED = {
    "gate:clean_solid": "a valid solid",
    "gate:simple_through_holes": "plain through holes",
    "R9:no_other_features": "no other feature",
}


def show_inspection(result: Result) -> None:
    console = Console()
    table = Table("Check", "Measured", "Wanted", "Verdict", box=None)
    table.columns[0].no_wrap = True
    for check in result.checks:
        measured, _, wanted = check.detail.removeprefix("not met: ").partition(", wanted ")
        cells = (check.name, measured, wanted or _WANTED.get(check.name, ""))
        verdict = Text("pass", "green") if check.passed else Text("FAIL", "bold red")
        table.add_row(*(Text(printable(cell)) for cell in cells), verdict)
    console.print(table if result.checks else Text(printable(result.detail)))
    if result.kind == "shape" and result.checks:
        extras = ("valid", "chamfer", "volume_ratio")
        console.print(Text(", ".join(f"{name} {result.metrics[name]:.4g}" for name in extras)))
    console.print(
        Text(printable(f"Reward {result.reward:g} ({result.outcome}), scorer {result.scorer}"), "bold")
    )
