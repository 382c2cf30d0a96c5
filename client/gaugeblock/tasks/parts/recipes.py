"""A part as a body and rules for its features, and the program that builds it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gaugeblock.tasks.parts.bodies import Base
from gaugeblock.tasks.parts.placed import Box, Placed
from gaugeblock.tasks.parts.rules import Rule, tag
from gaugeblock.tasks.parts.sites import Body, Edges, Sizes

_APART = 2


@dataclass(frozen=True)
class Recipe:
    base: Base
    sizes: Sizes
    rules: Sequence[Rule] = ()

    @cached_property
    def body(self) -> Body:
        return self.base.of(self.sizes)

    @cached_property
    def placed(self) -> list[Placed[Any]]:
        placed: list[Placed[Any]] = []
        for rule in self.rules:
            placed.append(rule.on(self.body, placed))
        return placed


def fits(new: Placed[Any], others: Sequence[Placed[Any]]) -> bool:
    """Features keep clear of each other, so each one changes the part and their order does not matter."""
    if min(new.sizes.values()) < 1 or not new.feature.is_sound(new):
        return False
    if isinstance(new.site, Edges):
        taken = [each.site.corner or each.site.name for each in others if isinstance(each.site, Edges)]
        return (new.site.corner or new.site.name) not in taken
    theirs = [box for each in others for box in each.feature.boxes(each)]
    return not any(itertools.starmap(_crowd, itertools.product(new.feature.boxes(new), theirs)))


def all_fit(placed: Sequence[Placed[Any]]) -> bool:
    return all(fits(each, placed[:index]) for index, each in enumerate(placed))


def _crowd(one: Box, other: Box) -> bool:
    return all(a < d + _APART and c < b + _APART for (a, b), (c, d) in zip(one, other, strict=True))


def program(body: Body, placed: Sequence[Placed[Any] | None]) -> str:
    """One paragraph for the body, and one for each feature that is there."""
    present = [(index, each) for index, each in enumerate(placed) if each]
    present.sort(key=lambda entry: not isinstance(entry[1].site, Edges))
    steps = (f"# {tag(index)}: {each.feature.name}\n{each.feature.code(each)}" for index, each in present)
    return "\n\n".join(["import cadquery as cq", f"# Body\nresult = {body.code}", *steps]) + "\n"
