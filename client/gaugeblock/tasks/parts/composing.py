"""Choosing a body, and features that fit on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gaugeblock.tasks.cad_tasks import TaskSplit
from gaugeblock.tasks.dice import Dice
from gaugeblock.tasks.parts import finishes, holes, on_rounds, reliefs
from gaugeblock.tasks.parts.bodies import BASES, Base
from gaugeblock.tasks.parts.placed import Feature
from gaugeblock.tasks.parts.recipes import Recipe, fits
from gaugeblock.tasks.parts.rules import Anchor, Rule, derivation
from gaugeblock.tasks.parts.sites import Face, Site

FEATURES: tuple[Feature[Any], ...] = (
    *(holes.Hole(), holes.BlindHole(), holes.Counterbore(), holes.Countersink()),
    *(holes.Row(), holes.FourHoles(), holes.BoltCircle()),
    *(reliefs.Pocket(), reliefs.Window(), reliefs.Slot(), reliefs.Socket(), reliefs.RingGroove()),
    *(reliefs.Boss(), reliefs.Standoff(), reliefs.Rib()),
    *(on_rounds.Groove(), on_rounds.Keyway(), on_rounds.Flat(), on_rounds.CrossHole()),
    *(finishes.Fillet(), finishes.Chamfer()),
)
_COUNTS = {1: (1, 1), 2: (2, 3), 3: (4, 5), 4: (6, 7), 5: (8, 10)}
_LEAST_RELATIVE = {4: 1, 5: 2}
_HELD_OUT_ONE_IN, _TRIES = 5, 12


def is_held_out(base: Base, feature: Feature[Any]) -> bool:
    """No training part has such a pair, and every test part has one."""
    return (BASES.index(base) + FEATURES.index(feature)) % _HELD_OUT_ONE_IN == 0


def compose(dice: Dice, base: Base, split: TaskSplit, level: int) -> Recipe | None:
    """None if the features did not fit."""
    recipe = Recipe(base, {name: dice.number(*span) for name, span in base.ranges.items()})
    allowed = [each for each in FEATURES if split == "test" or not is_held_out(base, each)]
    count = dice.number(*_COUNTS[level])
    for _ in range(6 * int(count)):
        first_of_test = split == "test" and not recipe.rules
        feature = dice.pick([each for each in allowed if is_held_out(base, each) or not first_of_test])
        recipe = _with(dice, recipe, feature, level)
        if len(recipe.rules) == count:
            relative = sum(
                any(isinstance(each.source, int) for each in rule.anchors) for rule in recipe.rules
            )
            return recipe if relative >= _LEAST_RELATIVE.get(level, 0) else None
    return None


def _with(dice: Dice, recipe: Recipe, feature: Feature[Any], level: int) -> Recipe:
    sites = [each for each in recipe.body.sites if isinstance(each, feature.goes_on)]
    for _ in range(_TRIES if sites else 0):
        site = dice.pick(sites)
        sizes = feature.draw(dice, site)
        ways = {size: derivation(size, feature, site, sizes) for size in sizes}
        derived = {size: way for size, way in ways.items() if way and dice.chance(0.4)}
        stated = {**sizes, **{size: way.offset + way.factor * sizes[size] for size, way in derived.items()}}
        anchors = _anchors(dice, recipe, site, level)
        rule = Rule(feature, site.name, int(dice.number(0, 3)), stated, frozenset(derived), anchors)
        if fits(rule.on(recipe.body, recipe.placed), recipe.placed):
            return replace(recipe, rules=[*recipe.rules, rule])
    return recipe


def _anchors(dice: Dice, recipe: Recipe, site: Site, level: int) -> Sequence[Anchor]:
    if isinstance(site, Face) and site.ring and dice.chance(0.25):
        return [Anchor(axis, 0) for axis in site.axes]
    neighbours = [index for index, each in enumerate(recipe.placed) if each.site.axes == site.axes]
    neighbour = dice.pick(neighbours) if neighbours and level >= 3 and dice.chance(0.45) else None
    anchors = []
    for axis, (low, high) in zip(site.axes, site.spans, strict=True):
        place = dice.number(low + 4, high - 4)
        datums = [each for each in recipe.body.datums if each.axis == axis]
        if neighbour is not None:
            theirs = recipe.placed[neighbour].at[axis]
            anchors.append(Anchor(axis, 0 if dice.chance(0.3) else round(place - theirs), neighbour))
        elif datums and dice.chance(0.7):
            datum = min(datums, key=lambda each: abs(place - each.level))
            anchors.append(Anchor(axis, round(datum.inwards * (place - datum.level)), datum.name))
        else:
            anchors.append(Anchor(axis, place))
    return anchors
