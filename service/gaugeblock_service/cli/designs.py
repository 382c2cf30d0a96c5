"""The commands for authors of requirements."""

import io
import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gaugeblock import Result, wire
from gaugeblock.fields import read_reference
from gaugeblock.requirements import Requirement
from gaugeblock.scorer import BlockingScorer
from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.lazy_designs import LazyAnswer, lazy_answers
from gaugeblock_evaluation.stream import require_ready
from gaugeblock_service.cli.files import Overwrite, plain_errors, refuse_inputs, with_folder
from gaugeblock_service.cli.options import with_settings
from gaugeblock_service.settings import Settings
from gaugeblock_workers.design import describing
from gaugeblock_workers.sandbox.faults import Fault, NotBuilt
from gaugeblock_workers.slot import ProgramSlot

commands = typer.Typer()


@commands.command()
@with_settings("sandbox", "exec_timeout", "measure_timeout", "mem_mb")
def describe(
    settings: Settings,
    part: Annotated[Path, typer.Argument(help="A .step, .stp or .py file.")],
    out: Annotated[
        Path | None, typer.Option(help="A .yaml, .json or .toml file. Default: YAML on standard output.")
    ] = None,
    variable: Annotated[str | None, typer.Option(help="The variable that holds a program's part.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a part, and write requirements that it meets, as a start for editing."""
    if not (write := _WRITERS.get(out.suffix.lower() if out else ".yaml")):
        raise typer.BadParameter("should end in .yaml, .json or .toml", param_hint="--out")
    with plain_errors():
        reference = read_reference(part)
        if out:
            refuse_inputs(out, [part])
            if out.is_file() and out.stat().st_size and not overwrite:
                raise BadFile(f"{out} exists. Pass --overwrite to replace it.")
        slot = ProgramSlot(settings.sandbox, settings.secret_files)
        try:
            text = write(describing.describe(reference, variable, settings.limits, slot.jail()))
        except (NotBuilt, Fault) as failure:
            raise BadFile(f"{part} cannot be described: {getattr(failure, 'detail', failure)}") from None
        finally:
            slot.close()
        if out:
            with_folder(out).write_text(text, "utf-8")
        else:
            typer.echo(text, nl=False)


def _yaml(requirements: list[dict[str, Any]]) -> str:
    from ruamel.yaml import YAML

    writer = YAML(typ="safe", pure=True)
    writer.default_flow_style, writer.width, writer.sort_base_mapping_type_on_output = None, 110, False  # type: ignore[assignment]
    writer.dump({"requirements": requirements}, text := io.StringIO())
    return text.getvalue()


def _json(requirements: list[dict[str, Any]]) -> str:
    return "[\n" + ",\n".join(f"  {json.dumps(each)}" for each in requirements) + "\n]\n"


def _toml(requirements: list[dict[str, Any]]) -> str:
    """Its values are only numbers, words and lists, which TOML spells as JSON does."""
    tables = (
        "".join(f"{name} = {json.dumps(value)}\n" for name, value in each.items()) for each in requirements
    )
    return "\n".join(f"[[requirements]]\n{table}" for table in tables)


_WRITERS = {".yaml": _yaml, ".yml": _yaml, ".json": _json, ".toml": _toml}


def try_lazy_answers(requirements: list[Requirement], service: BlockingScorer) -> bytes:
    """Shows what the best answer of each name earns, and returns those answers as rows."""
    answers, best = lazy_answers(requirements), dict[str, tuple[LazyAnswer, Result]]()
    task = {"kind": "design", "requirements": requirements}
    require_ready(service)
    for answer, result in zip(
        answers, service.score_many({**task, "completion": each.program} for each in answers), strict=True
    ):
        result.raise_for_status()
        if answer.name not in best or _merit(result) > _merit(best[answer.name][1]):
            best[answer.name] = answer, result
    table = Table("Lazy answer", Column("Reward", justify="right"), "Outcome", "Fails", box=None)
    for name, (_, result) in best.items():
        fails = ", ".join(result.failed_checks) if result.checks else result.detail
        table.add_row(name, f"{result.reward:.2f}", result.outcome, Text(printable(fails)))
    Console().print(table)
    for name in (name for name, (_, result) in best.items() if result.outcome == "pass"):
        typer.echo(f"Warning: the {name} passes. Add a requirement that it fails.", err=True)
    rows = (
        {"model": name, "baseline": True, "completion": answer.program, **task}
        for name, (answer, _) in best.items()
    )
    return b"".join(wire.encode(row) + b"\n" for row in rows)


def _merit(result: Result) -> tuple[float, float]:
    return result.reward or 0, result.metrics["requirements_met"]
