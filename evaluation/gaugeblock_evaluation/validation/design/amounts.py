"""Cases for size, volume, area, mass and centre of mass."""

from collections.abc import Iterator
from math import hypot, pi
from typing import NamedTuple

from gaugeblock_evaluation.validation.design.cases import Claim, Dice


class _Known(NamedTuple):
    name: str
    part: str
    size: tuple[float, float, float]
    volume: float
    area: float
    height: float
    """Of its centre of mass."""


def _known(dice: Dice) -> Iterator[_Known]:
    a, b, h, r = dice.mm(30, 80), dice.mm(20, 29), dice.mm(4, 15), dice.mm(2, 6)
    drilled = f"block((0, 0, 0), ({a}, {b}, {h})).cut(rod({2 * r}, (10, 10, -1), (0, 0, 40)))"
    face = a * b - pi * r * r
    yield _Known(
        "drilled block", drilled, (a, b, h), face * h, 2 * face + (2 * a + 2 * b + 2 * pi * r) * h, h / 2
    )
    cone = f"turned([(0, 0), ({b}, 0), (0, {h})])"
    yield _Known("cone", cone, (2 * b, 2 * b, h), pi * b * b * h / 3, pi * b * (b + hypot(b, h)), h / 4)
    ring, wide = f"cq.Solid.makeTorus({b}, {r}).rotate((0, 0, 0), (0, 0, 1), 17)", 2 * (b + r)
    yield _Known("torus", ring, (wide, wide, 2 * r), 2 * pi * pi * b * r * r, 4 * pi * pi * b * r, 0)
    hollow, cavity = f"block((0, 0, 0), ({a}, {b}, 20)).cut(ball({2 * r}, (9, 9, 7)))", 4 / 3 * pi * r**3
    volume, area = 20 * a * b - cavity, 2 * a * b + 40 * (a + b) + 4 * pi * r * r
    yield _Known("cavity", hollow, (a, b, 20), volume, area, (200 * a * b - 7 * cavity) / volume)
    # The loose edge and the solid within the other add nothing.
    pieces = (
        f"rod({b}, (0, 0, 0), (0, 0, {h})), rod({r}, (1, 0, 1), (0, 0, 2)), cq.Edge.makeLine((0, 0, 0), "
        "(99, 0, 0))"
    )
    disc = pi * b * b / 4
    yield _Known(
        "buried solid",
        f"cq.Compound.makeCompound([{pieces}])",
        (b, b, h),
        disc * h,
        2 * disc + pi * b * h,
        h / 2,
    )


def _lengths(dice: Dice, true: float) -> Iterator[tuple[object, bool]]:
    end, sign = dice.choice((("min", 1), ("max", -1)))
    if dice.random() < 0.5:
        yield from ((true + sign * 0.098, True), (true + sign * 0.102, False))
    else:
        yield from (({end: true}, True), ({end: true + sign * 0.002}, False))


def _amounts(dice: Dice, true: float) -> Iterator[tuple[object, bool]]:
    end, sign = dice.choice((("min", 1), ("max", -1)))
    if dice.random() < 0.5:
        yield from ((true / (1 + sign * 0.0098), True), (true / (1 + sign * 0.0102), False))
    else:
        yield from (({end: true * (1 - sign * 2e-4)}, True), ({end: true * (1 + sign * 2e-4)}, False))


def size(dice: Dice) -> Iterator[Claim]:
    for known in _known(dice):
        axis = dice.randrange(3)
        for side, holds in _lengths(dice, known.size[axis]):
            yield Claim(known.name, known.part, {"check": "size", "xyz"[axis]: side}, holds)
    *longer, shortest = sorted(known.size, reverse=True)
    for side, holds in _lengths(dice, shortest):
        lying = f"{known.part}.rotate((0, 0, 0), (0, 1, 0), 90)"
        yield Claim("sorted", lying, {"check": "size", "sorted": [*longer, side]}, holds)


def bulk(dice: Dice) -> Iterator[Claim]:
    for known in _known(dice):
        density, pose = dice.mm(1, 8), dice.pose()
        asked = (
            ({"check": "volume"}, known.volume),
            ({"check": "area"}, known.area),
            ({"check": "mass", "density": density}, known.volume * density / 1000),
        )
        for requirement, true in asked:
            for value, holds in _amounts(dice, true):
                yield Claim(known.name, known.part, {**requirement, "value": value}, holds, pose)
        for place, holds in _lengths(dice, known.height):
            yield Claim(known.name, known.part, {"check": "center_of_mass", "z": place}, holds)
