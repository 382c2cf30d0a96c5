"""What `validate` asks of every proof, and the wording that their tables share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import typer
from pydantic import BaseModel

from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import CadScorer

DEFAULT_CAD_SCORER: CadScorer = "0.4.0"

_LISTED_MISTAKES = 10


@dataclass(frozen=True)
class Choice:
    """The flags that say what to run."""

    scorer: CadScorer
    suite: CadScorer | None
    sample: int | None
    seed: int
    only: str | None

    def refuse_cad_flags(self) -> None:
        if self.suite or self.scorer != DEFAULT_CAD_SCORER:
            raise typer.BadParameter("--scorer and --suite are for --kind cad")

    def among(self, names: Sequence[str]) -> Sequence[str]:
        if self.only is None:
            return names
        if self.only not in names:
            raise typer.BadParameter(f"should be one of {', '.join(names)}", param_hint="--only")
        return [self.only]


@dataclass(frozen=True)
class Verdict:
    findings: BaseModel
    passed: bool
    show: Callable[[], None]


Proof: TypeAlias = Callable[[Choice, BlockingScorer], Verdict]


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" if total else "-"


def list_mistakes(lines: Sequence[str]) -> None:
    for line in lines[:_LISTED_MISTAKES]:
        typer.echo(line)
    if (unlisted := len(lines) - _LISTED_MISTAKES) > 0:
        typer.echo(f"... and {unlisted:,} more, which --json lists.")
