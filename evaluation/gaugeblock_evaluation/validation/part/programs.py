"""The CadQuery program that builds a part from its steps."""

from collections.abc import Iterable, Sequence
from typing import get_args

from gaugeblock_evaluation.validation.part.features import Operation, Step
from gaugeblock_evaluation.validation.part.parts import Part
from gaugeblock_evaluation.validation.part.sites import number

_EDGES_AT = """
def edges_at(*midpoints):
    middles = [(edge.positionAt(0.5), edge) for edge in part.Edges()]
    return [min(middles, key=lambda pair: (pair[0] - cq.Vector(at)).Length)[1] for at in midpoints]
"""


def program(part: Part, steps: Sequence[Step], then: Iterable[str] = (), last: Iterable[str] = ()) -> str:
    """With one boolean for all steps of a sort. `then` comes before the part is scaled, and `last` after."""
    return script(part, [*lines(merged(steps)), *then], last)


def merged(steps: Sequence[Step]) -> list[Step]:
    """Edges come first, while the body's own are the only ones to choose from."""
    groups = (
        Step(operation, tuple(code for step in steps if step.operation == operation for code in step.code))
        for operation in get_args(Operation)
    )
    return [group for group in groups if group.code]


def lines(steps: Iterable[Step]) -> list[str]:
    return [line for step in steps for line in _lines(step)]


def script(part: Part, work: Sequence[str], last: Iterable[str] = ()) -> str:
    helper = _EDGES_AT if any("edges_at(" in line for line in work) else ""
    scaling = [f"part = part.scale({number(part.scale)})"] if part.scale != 1 else []
    start = ["import cadquery as cq", helper, f"part = {part.body}.val()"]
    return "\n".join([*start, *work, *scaling, *last, "result = part"])


def _lines(step: Step) -> list[str]:
    if step.operation == "finish":
        return [f"part = part.{call}" for call in step.code]
    shapes = "".join(f"    {shape},\n" for shape in step.code)
    if step.operation == "include":
        return [f"part = cq.Compound.makeCompound([\n    part,\n{shapes}])"]
    return [f"part = part.{step.operation}(\n{shapes}).clean()"]
