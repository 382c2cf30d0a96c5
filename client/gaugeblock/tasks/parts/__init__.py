"""An endless supply of `part` tasks. It needs no CAD kernel."""

from collections.abc import Iterator, Sequence

from gaugeblock.tasks.cad_tasks import LEVELS, CadTask, Form, TaskSplit
from gaugeblock.tasks.parts.bodies import BASES
from gaugeblock.tasks.parts.composing import compose
from gaugeblock.tasks.parts.forms import FORMS
from gaugeblock.tasks.parts.recipes import program
from gaugeblock.tasks.streams import GENERATOR, Draw, draws

TOLERANCE = 0.1
_CONVENTION = "The body's sizes, sides and ends are those that it has before any feature is added."
_TRIES_OF_A_BASE = 30


def part_tasks(
    split: TaskSplit = "train",
    levels: Sequence[int] = LEVELS,
    seed: int = 0,
    forms: Sequence[Form] = ("describe",),
) -> Iterator[CadTask]:
    """Without end, taking the levels and forms in turn. Raises BadTasks."""
    return map(_task, draws("part", split, levels, seed, forms))


def _task(draw: Draw) -> CadTask:
    dice = draw.dice()
    while True:
        base = dice.pick(BASES)
        for _ in range(_TRIES_OF_A_BASE):
            recipe = compose(dice, base, draw.split, draw.level)
            if recipe and (request := FORMS[draw.form](dice, recipe, draw.split)):
                solution = program(recipe.body, recipe.placed)
                label = {"kind": "part", "reference": {"code": solution}, "tolerance": TOLERANCE}
                about = {
                    "split": draw.split,
                    "form": draw.form,
                    "wording": request.wording,
                    "generator": GENERATOR,
                }
                about |= {
                    "base": base.name,
                    "features": ", ".join(rule.feature.name for rule in recipe.rules),
                }
                return CadTask(
                    draw.id, f"{request.prompt}\n\n{_CONVENTION}", label, solution, draw.level, about
                )
