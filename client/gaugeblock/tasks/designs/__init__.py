"""An endless supply of `design` tasks. It needs no CAD kernel."""

import math
from collections.abc import Iterator, Sequence

from gaugeblock.tasks.cad_tasks import LEVELS, CadTask, Form, TaskSplit
from gaugeblock.tasks.designs.families import FAMILIES, Design
from gaugeblock.tasks.designs.needs import Need
from gaugeblock.tasks.designs.poses import POSES, Pose
from gaugeblock.tasks.designs.wordings import WORDINGS, brief, given
from gaugeblock.tasks.dice import n
from gaugeblock.tasks.streams import GENERATOR, Draw, draws

_DENSITIES = (1.24, 2.7, 7.85)
_SPARE_MASS = {1: 1.3, 2: 1.25, 3: 1.2, 4: 1.12, 5: 1.05}


def design_tasks(
    split: TaskSplit = "train",
    levels: Sequence[int] = LEVELS,
    seed: int = 0,
    forms: Sequence[Form] = ("describe",),
) -> Iterator[CadTask]:
    """Without end, taking the levels and forms in turn. Raises BadTasks."""
    return map(_task, draws("design", split, levels, seed, forms))


def _task(draw: Draw) -> CadTask:
    dice = draw.dice()
    family = dice.pick(FAMILIES)
    held_out = POSES[FAMILIES.index(family) % len(POSES)]
    pose = dice.pick([each for each in POSES if (each is held_out) == (draw.split == "test")])
    sizes = {name: dice.number(*span) for name, span in family.ranges.items()}
    design = family.make(**sizes)
    needs = [pose.need(each) for each in _needs(design, draw.level, dice.pick(_DENSITIES))]
    wording = dice.pick(list(WORDINGS[draw.split]))
    prompt = brief(WORDINGS[draw.split][wording], family.purpose, needs)
    if draw.form != "describe":
        size = "span" if draw.form == "edit" else "bolt"
        low, high = family.ranges[size]
        old = dice.pick([each for each in range(int(low), int(high) + 1) if each != sizes[size]])
        earlier = _program(family.make(**sizes | {size: old}), pose)
        facts = {"span": family.span, "holes": needs[0]["name"], "old": n(old), "new": n(sizes[size])}
        prompt += f"\n\n{given(draw.split, draw.form, earlier, **facts)}"
    about = {"split": draw.split, "form": draw.form, "wording": wording, "generator": GENERATOR}
    about |= {"base": family.name, "features": ", ".join(dict.fromkeys(each["check"] for each in needs))}
    label = {"kind": "design", "requirements": needs}
    return CadTask(draw.id, prompt, label, _program(design, pose), draw.level, about)


def _needs(design: Design, level: int, density: float) -> list[Need]:
    """Each level adds a requirement, and leaves less mass to spare."""
    most = math.ceil(design.volume * density / 100 * _SPARE_MASS[level]) / 10
    more: list[Need] = [
        {"check": "wall", "min": design.wall},
        {"check": "symmetric", "name": "symmetry", "plane": design.mirror},
        {"check": "through_holes", "name": "openings", "value": design.passages},
        *[{"check": "overhang", "max": 45, "direction": list(design.up or ())}] * bool(design.up),
    ]
    return [
        *design.needs,
        {"check": "mass", "density": density, "value": {"max": most}, "gate": True},
        *more[: level - 1],
    ]


def _program(design: Design, pose: Pose) -> str:
    return f"import cadquery as cq\n\n{design.code}{pose.code}"
