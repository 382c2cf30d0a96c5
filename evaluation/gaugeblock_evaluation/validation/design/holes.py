"""Cases for holes."""

import math
from collections.abc import Iterator
from typing import Any

from gaugeblock_evaluation.validation.design.cases import Claim, Dice

_PLATE = "block((-20, -15, 0), (20, 15, 12))"


def limits(dice: Dice) -> Iterator[Claim]:
    d, depth, pose = dice.mm(1, 8), dice.mm(3, 10), dice.pose()
    places = [(x + dice.mm(-2, 2), y, 12) for x in (-12, 0, 12) for y in (-7, 7)][: dice.randint(2, 6)]
    part = f"{_PLATE}.cut({', '.join(f'rod({d}, {place}, (0, 0, {-depth}))' for place in places)})"

    def claim(family: str, holds: bool, **fields: Any) -> Claim:
        return Claim(
            family, part, {"check": "holes", "diameter": d, "count": len(places), **fields}, holds, pose
        )

    for off, holds in ((0.098, True), (0.102, False)):
        yield claim("diameter", holds, diameter=d + dice.sign() * off)
        yield claim("depth", holds, depth=depth + dice.sign() * off, through=False)
        (x, y, _), *others = places
        moved = (x + 0.6 * off, y - 0.8 * off, dice.mm(-30, 30))
        yield claim("place", holds, at=[pose.point(each) for each in (*others, moved)])
    for degrees in (0.45, 0.55):
        yield claim("axis", degrees < 0.5, axis=pose.way((math.tan(math.radians(degrees)), 0, dice.sign())))
    yield claim("count", False, count=len(places) + dice.sign())
    yield claim("count", False, at=[pose.point(places[0])] * len(places))
    yield claim("count", True, count=1, at=[pose.point(places[0])])


def forms(dice: Dice) -> Iterator[Claim]:
    d, pose = dice.mm(2, 7), dice.pose()
    r, bore = d / 2, f"rod({d}, (0, 0, -1), (0, 0, 14))"
    drilled, counterbore = f"{_PLATE}.cut({bore})", f"rod({1.8 * d}, (0, 0, 8), (0, 0, 9))"
    arcs = (
        f"cq.Workplane().moveTo({r}, 0).threePointArc((0, {r}), ({-r}, 0)).threePointArc((0, {-r}), ({r}, 0))"
    )
    skin = dice.choice((0, 5, 11.995))
    through = {
        "revolved": f"{_PLATE}.cut(turned([(0, 0), ({r}, 0), ({r}, 12), (0, 12)]))",
        "two arcs": f"{_PLATE}.cut({arcs}.close().extrude(12).val())",
        "counterbored": f"{drilled}.cut({counterbore})",
        "countersunk": f"{drilled}.cut(turned([(0, {12 - d}), ({d}, 12), (0, 12)]))",
        "cross-drilled": f"{drilled}.cut(rod({0.6 * d}, (-30, 0, 6), (60, 0, 0)))",
        "slanted": f"block((-20, -15, 0), (20, 15, 1)).cut(rod({d}, (-9, 0, -9), (20, 0, 20)))",
        "into a box": f"{_PLATE}.cut(block((-18, -13, 2), (18, 13, 10))).cut(rod({d}, (0, 0, 6), (0, 0, 9)))",
    }
    not_through = {
        "membrane": f"{drilled}.fuse(rod({d + 1}, (0, 0, {skin}), (0, 0, 0.005)))",
        "closed counterbore": (
            f"{_PLATE}.cut(rod({d}, (0, 0, -1), (0, 0, 6))).cut(rod({1.8 * d}, (0, 0, 4), (0, 0, 7.99)))"
        ),
        "drill point": f"{_PLATE}.cut(turned([(0, -0.05), ({r}, 2), ({r}, 12), (0, 12)]))",
        "whisker across": f"{drilled}.fuse(rod(0.01, (-9, 0.2, 6), (18, 0, 0)))",
    }
    no_hole = {
        "boss": f"{_PLATE}.fuse({bore})",
        "slot": f"{_PLATE}.cut(cq.Workplane().slot2D({d + 0.3}, {d}).extrude(12).val())",
        "pocket fillets": (
            f"{_PLATE}.cut(cq.Workplane().rect(20, 18).extrude(12).edges('|Z').fillet({r}).val())"
        ),
        "slit": f"{drilled}.cut(block((0, 0, -1), (30, 0.01, 13)))",
        "breakout": f"{_PLATE}.cut(rod({d}, ({20.02 - r}, 0, -1), (0, 0, 14)))",
        "sealed": f"{_PLATE}.cut(rod({d}, (0, 0, 1), (0, 0, 10)))",
        "between cavities": (
            f"{_PLATE}.cut(*(block((-18, -13, z), (18, 13, z + 3)) for z in (1, 8)), "
            f"rod({d}, (0, 0, 2), (0, 0, 8)))"
        ),
        "vented cap": f"{_PLATE}.cut(rod({d}, (0, 0, 4), (0, 0, 7.99)), rod(0.1, (0, 0, 5), (0, 0, 9)))",
        "ring groove": f"{_PLATE}.cut(rod({d}, (0, 0, 4), (0, 0, 9)).cut(rod({r}, (0, 0, 0), (0, 0, 20))))",
    }
    asked = {"check": "holes", "diameter": d, "count": {"min": 1}}
    for family, part in through.items():
        yield Claim(family, part, {**asked, "count": 1, "through": True}, True, pose)
    for family, part in not_through.items():
        yield Claim(family, part, {**asked, "through": True}, False, pose)
    for family, part in no_hole.items():
        yield Claim(family, part, asked, False, pose)
    clevis = f"{drilled}.cut(block((-12, -20, 3), (30, 20, 9)))"
    yield Claim("clevis", clevis, {**asked, "count": 2, "through": True, "depth": 3}, True, pose)
    yield Claim(
        "drill point", not_through["drill point"], {**asked, "through": False, "depth": 10}, True, pose
    )
