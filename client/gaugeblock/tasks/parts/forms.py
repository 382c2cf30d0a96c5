"""The three ways of asking for a part. Each gives None if this recipe does not suit it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from gaugeblock.tasks.cad_tasks import Form, TaskSplit
from gaugeblock.tasks.dice import Dice, n
from gaugeblock.tasks.parts.placed import Placed
from gaugeblock.tasks.parts.recipes import Recipe, all_fit, program
from gaugeblock.tasks.parts.rules import Anchor, tag
from gaugeblock.tasks.parts.sites import AXES
from gaugeblock.tasks.parts.wordings import WORDINGS, entries, entry, line, listed

_TRIES = 20


class Request(NamedTuple):
    prompt: str
    wording: str


def _describe(dice: Dice, recipe: Recipe, split: TaskSplit) -> Request | None:
    name = dice.pick(list(WORDINGS[split]))
    return Request(WORDINGS[split][name](recipe.body.words, recipe.sizes, entries(recipe)), name)


_ORDERS = {
    "train": (
        "change order",
        "This program builds revision A of a part.\n\n```python\n{program}```\n\nThe body is {body}\n\n"
        "Change order for revision B:\n{changes}\n\n"
        "Each feature stays on its face or edges, and must still follow its rule:\n{rules}\n\n"
        "Sizes that are not named here do not change. Write the whole program for revision B.",
    ),
    "test": (
        "redesign",
        "The customer wants another size. These are the differences:\n{changes}\n\n"
        "We are working from {body}\n\n"
        "The features travel with the faces or edges that they are on, and these constraints hold before "
        "and after:\n{rules}\n\n"
        "Keep every other size as the old model has it, and send back a complete new model. The old one "
        "is:\n\n```python\n{program}```",
    ),
}


def _edit(dice: Dice, recipe: Recipe, split: TaskSplit) -> Request | None:
    """The recipe is revision B. Revision A is sought backwards from it."""
    ranges = recipe.base.ranges
    for _ in range(_TRIES):
        changed = dice.shuffled(list(ranges))[: int(dice.number(1, 2))]
        old = replace(
            recipe, sizes={**recipe.sizes, **{name: dice.number(*ranges[name]) for name in changed}}
        )
        ripples = [each.feature.code(each) for each in old.placed] != [
            each.feature.code(each) for each in recipe.placed
        ]
        if ripples and all(old.sizes[name] != recipe.sizes[name] for name in changed) and all_fit(old.placed):
            changes = (
                f"- The body's {name} goes from {n(old.sizes[name])} to {n(recipe.sizes[name])}."
                for name in changed
            )
            kept = {name: size for name, size in recipe.sizes.items() if name not in changed}
            name, template = _ORDERS[split]
            return Request(
                template.format(
                    program=program(old.body, old.placed),
                    body=recipe.body.words,
                    changes="\n".join([*changes, *[f"- Unchanged: {listed(kept)}."] * bool(kept)]),
                    rules="\n".join(f"- {line(each)}" for each in entries(recipe, ties_only=True)),
                ),
                name,
            )
    return None


_REPORTS = {
    "train": (
        "inspection report",
        "The part from this program failed inspection.\n\n```python\n{program}```\n\n"
        "The body is right. It is {body}\n\n"
        "Inspection report:\n{report}\n\nWrite the whole program with the faults mended, and change "
        "nothing else.",
    ),
    "test": (
        "rejection",
        "Quality control sent a sample back with these findings:\n{report}\n\n"
        "They found nothing wrong with the body, which is {body}\n\n"
        "Put right only what they flagged, and return the complete model. The sample was made from:\n\n"
        "```python\n{program}```",
    ),
}


def _repair(dice: Dice, recipe: Recipe, split: TaskSplit) -> Request | None:
    count = len(recipe.placed)
    for _ in range(_TRIES):
        built: list[Placed[Any] | None] = list(recipe.placed)
        findings = [f"{tag(index)}, {each.feature.name}: right." for index, each in enumerate(recipe.placed)]
        for index in dice.shuffled(range(count))[: 1 + count // 4]:
            built[index], findings[index] = _fault(dice, recipe, index)
        if all_fit([each for each in built if each]):
            name, template = _REPORTS[split]
            report = "\n".join(f"- {finding}" for finding in findings)
            return Request(
                template.format(program=program(recipe.body, built), body=recipe.body.words, report=report),
                name,
            )
    return None


def _fault(dice: Dice, recipe: Recipe, index: int) -> tuple[Placed[Any] | None, str]:
    """What was built in the feature's place, and what an inspector says of it."""
    right, rule = recipe.placed[index], recipe.rules[index]
    subject, error = f"{tag(index)}, {right.feature.name}", dice.pick((-3, -2, -1, 1, 2, 3))
    if dice.chance(0.25):
        # By coordinates where its rule would lean on another feature, which may be at fault too.
        anchors = [
            Anchor(each.axis, right.at[each.axis]) if isinstance(each.source, int) else each
            for each in rule.anchors
        ]
        return (
            None,
            f"{subject}: missing. It should be as follows. "
            f"{line(entry(index, replace(rule, anchors=anchors), right))}",
        )
    if right.at and dice.chance(0.4):
        axis = dice.pick(list(right.at))
        moved = replace(right, at={**right.at, axis: right.at[axis] + error})
        return moved, f"{subject}: sits {abs(error)} too far along {'+-'[error < 0]}{AXES[axis]}."
    size = dice.pick(list(right.sizes))
    wrong = replace(right, sizes={**right.sizes, size: right[size] + error})
    if size == "number of holes" and wrong[size] < 2:
        return _fault(dice, recipe, index)
    stays = " Its centre is right." * bool(right.at)
    return wrong, (
        f"{subject}: the {right.feature.spoken(size)} is {n(wrong[size])}, and should be "
        f"{n(right[size])}.{stays}"
    )


FORMS: dict[Form, Callable[[Dice, Recipe, TaskSplit], Request | None]] = {
    "describe": _describe,
    "edit": _edit,
    "repair": _repair,
}
