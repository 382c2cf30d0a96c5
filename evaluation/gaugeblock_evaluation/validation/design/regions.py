"""Cases for inside, keep_out and filled."""

from collections.abc import Iterator
from typing import Any

from gaugeblock_evaluation.validation.design.cases import Claim, Dice, Pose, Vector, script

_PLATE = "block((-25, -20, 0), (25, 20, 8))"
# A reference is meshed, so its limit is less sharp.
_EXACT, _MESHED = ((0.088, True), (0.112, False)), ((0.07, True), (0.13, False))


def _box(low: Vector, high: Vector) -> dict[str, Any]:
    return {"box": {"low": low, "high": high}}


def _cylinder(start: Vector, end: Vector, diameter: float, pose: Pose) -> dict[str, Any]:
    return {"cylinder": {"start": pose.point(start), "end": pose.point(end), "diameter": diameter}}


def boxes(dice: Dice) -> Iterator[Claim]:
    x, y, d = dice.mm(-15, 15), dice.mm(-10, 10), dice.mm(4, 9)
    above, around, within = (
        _box((-25, -20, 20), (25, 20, 40)),
        _box((-25, -20, 0), (25, 20, 20)),
        _box((-25, -20, 0), (25, 20, 8)),
    )
    for reach, holds in _EXACT:
        whisker = f"{_PLATE}.fuse(rod(0.01, ({x}, {y}, 1), (0, 0, {19 + reach})))"
        knob = (
            f"{_PLATE}.fuse(rod(2, ({x}, {y}, 1), (0, 0, {19 - d / 2})), ball({d}, (0, 0, 0))"
            f".rotate((0, 0, 0), (1, 2, 0), 50).translate(({x}, {y}, {20 + reach - d / 2})))"
        )
        for family, part in (("whisker", whisker), ("ball", knob)):
            yield Claim(family, part, {"check": "keep_out", "region": above}, holds)
            yield Claim(family, part, {"check": "inside", "region": around}, holds)
        pinhole = f"{_PLATE}.cut(rod(0.01, ({x}, {y}, 9), (0, 0, {-1 - reach})))"
        yield Claim("pinhole", pinhole, {"check": "filled", "region": within}, holds)
    buried, beside = _box((x, y, 2), (x + 3, y + 3, 6)), _box((x, y, 12), (x + 3, y + 3, 16))
    for region, is_material in ((buried, True), (beside, False)):
        yield Claim("touching no face", _PLATE, {"check": "keep_out", "region": region}, not is_material)
        yield Claim("touching no face", _PLATE, {"check": "filled", "region": region}, is_material)
    yield Claim(
        "bubble", f"{_PLATE}.cut(ball(0.05, ({x}, {y}, 4)))", {"check": "filled", "region": within}, False
    )
    membrane = f"{_PLATE}.cut(block((-9, -9, -1), (9, 9, 4)), block((-9, -9, 4.005), (9, 9, 9)))"
    yield Claim("membrane", membrane, {"check": "keep_out", "region": _box((0, 0, -30), (1, 1, 9))}, False)


def cylinders(dice: Dice) -> Iterator[Claim]:
    d, pose = dice.mm(3, 30), dice.pose()
    bored, shaft = f"{_PLATE}.cut(rod({d}, (0, 0, -1), (0, 0, 10)))", f"rod({d}, (0, 0, 0), (0, 0, 40))"
    for reach, holds in _EXACT:
        aside = (0.6 * reach, 0.8 * reach)
        for family, (x, y), more in (("diameter", (0, 0), 2 * reach), ("off centre", aside, 0)):
            yield Claim(
                family,
                bored,
                {"check": "keep_out", "region": _cylinder((x, y, -9), (x, y, 20), d + more, pose)},
                holds,
                pose,
            )
            yield Claim(
                family,
                shaft,
                {"check": "inside", "region": _cylinder((x, y, 0), (x, y, 40), d - more, pose)},
                holds,
                pose,
            )
            yield Claim(
                family,
                shaft,
                {"check": "filled", "region": _cylinder((x, y, 0), (x, y, 40), d + more, pose)},
                holds,
                pose,
            )
        chord = f"{bored}.fuse(rod(0.01, (-20, {d / 2 - reach + 0.005}, 4), (40, 0, 0)))"
        yield Claim(
            "whisker",
            chord,
            {"check": "keep_out", "region": _cylinder((0, 0, -9), (0, 0, 20), d, pose)},
            holds,
            pose,
        )


def references(dice: Dice) -> Iterator[Claim]:
    d, pose = dice.mm(6, 14), dice.pose()

    def elbow(grown: float) -> str:
        """With a bore, so that it is far from convex."""
        legs = f"block((0, 0, 0), (40, 20, {6 + grown})).fuse(block((0, 0, 0), (6, 20, 30)))"
        return f"{legs}.cut(rod({d - 2 * grown}, (25, 10, -1), (0, 0, 12)))"

    def region(expression: str) -> dict[str, str]:
        return {"code": script(pose.applied(expression))}

    envelope, mould = region(elbow(0)), "block((-5, -5, -5), (45, 25, 12))"
    for reach, holds in _MESHED:
        # Grown on two faces, its rim is farther out than either.
        yield Claim(
            "reference",
            elbow(reach * (0.7 if holds else 1)),
            {"check": "inside", "region": envelope},
            holds,
            pose,
        )
        yield Claim("reference", elbow(-reach), {"check": "filled", "region": envelope}, holds, pose)
        yield Claim(
            "reference",
            f"{mould}.cut({elbow(-reach)})",
            {"check": "keep_out", "region": envelope},
            holds,
            pose,
        )
        whisker = f"{elbow(0)}.fuse(rod(0.01, (12, 9, 1), (0, 0, {5 + reach})))"
        yield Claim("whisker, by reference", whisker, {"check": "inside", "region": envelope}, holds, pose)
    yield Claim(
        "swallowed reference",
        "block((-5, -5, -5), (45, 25, 40))",
        {"check": "keep_out", "region": envelope},
        False,
        pose,
    )
