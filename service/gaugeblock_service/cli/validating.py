"""The command that proves a scorer."""

from typing import Annotated

import typer

from gaugeblock.submissions import CadScorer
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.cli.proofs import design, part, plate
from gaugeblock_service.cli.proofs.base import DEFAULT_CAD_SCORER, Choice, Proof
from gaugeblock_service.cli.scorers import LOCAL_SETTINGS, Deadline, Url, open_scorer
from gaugeblock_service.settings import Settings

commands = typer.Typer()

_PROOFS: dict[str, Proof] = {"cad": plate.prove, "part": part.prove, "design": design.prove}


@commands.command()
@with_settings(*LOCAL_SETTINGS)
def validate(
    settings: Settings,
    scorer: Annotated[
        CadScorer, typer.Option(help="For cad, the scorer to put on trial.")
    ] = DEFAULT_CAD_SCORER,
    suite: Annotated[
        CadScorer | None,
        typer.Option(help="For cad, the mutants, and what counts as right. Default: the scorer's own."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Run only this many cases, taking the families in turn.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every mistake's program.")
    ] = False,
    url: Url = None,
    deadline: Deadline = 600,
    kind: Annotated[str, typer.Option(metavar="|".join(_PROOFS), help="The kind to prove.")] = "cad",
    only: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run only this spec, part or check.")
    ] = None,
) -> None:
    """Score parts with known changes. Fails if a wrong one passes, a right one fails, or they rank badly."""
    if kind not in _PROOFS:
        raise typer.BadParameter(f"should be one of {', '.join(_PROOFS)}", param_hint="--kind")
    with open_scorer(settings, url, deadline) as service:
        verdict = _PROOFS[kind](Choice(scorer, suite, sample, seed, only), service)
    if as_json:
        typer.echo(verdict.findings.model_dump_json(indent=2))
    else:
        verdict.show()
    raise typer.Exit(0 if verdict.passed else 1)
