"""Cases for symmetry and overhangs."""

import math
from collections.abc import Iterator

from gaugeblock_evaluation.validation.design.cases import Claim, Dice, Pose

_PLATE = "block((-25, -20, 0), (25, 20, 8))"
_PLANES = {"YZ": Pose(), "XZ": Pose((0, 0, 1), 90, (7, 9, 3)), "XY": Pose((0, 1, 0), 90, (-4, 0, 11))}


def symmetry(dice: Dice) -> Iterator[Claim]:
    x, y, d, plane = dice.mm(8, 18), dice.mm(-9, 9), dice.mm(1, 8), dice.choice(list(_PLANES))

    def pair(moved: float = 0, wider: float = 0, deeper: float = 0) -> str:
        other = f"rod({d + 2 * wider}, ({x + moved}, {y}, {3 - deeper}), (0, 0, 9))"
        return f"{_PLATE}.cut(rod({d}, ({-x}, {y}, 3), (0, 0, 9)), {other})"

    for off, holds in ((0.085, True), (0.115, False)):
        parts = {
            "moved hole": pair(moved=off),
            "wider hole": pair(wider=off),
            "deeper hole": pair(deeper=off),
            "pinhole": f"{pair()}.cut(rod(0.01, (2, 17, -1), (0, 0, {1 + off})))",
            "pimple": f"{pair()}.fuse(rod(0.5, ({x}, {y}, 2), (0, 0, {1 + off})))",
        }
        for family, part in parts.items():
            yield Claim(family, part, {"check": "symmetric", "plane": plane}, holds, _PLANES[plane])


def overhangs(dice: Dice) -> Iterator[Claim]:
    most, pose = dice.mm(20, 70), dice.pose()
    asked = {"check": "overhang", "max": most, "direction": pose.way((0, 0, 1))}
    for degrees, holds in ((most, True), (most + 0.3, False)):
        run, sine, cosine = (each(math.radians(degrees)) for each in (math.tan, math.sin, math.cos))
        parts = {
            "slope": f"prism([(0, 0), (9, 0), ({9 + 8 * run}, 8), (0, 8)], 20)",
            "funnel": f"turned([(0, 0), (5, 0), ({5 + 8 * run}, 8), (0, 8)])",
            "conical roof": f"{_PLATE}.cut(turned([(0, 0), ({4 * run}, 0), (0, 4)]))",
            "ball on a flat": f"ball(30, (0, 0, 0)).intersect(block((-20, -20, {-15 * sine}), (20, 20, 20)))",
            "teardrop": (
                "block((-25, 0, -9), (25, 9, 20))"
                f".cut(rod(8, (0, -1, 0), (0, 12, 0)), prism([(0, {4 / sine}), ({4 * cosine}, {4 * sine}), "
                f"({-4 * cosine}, {4 * sine})], 9))"
            ),
        }
        for family, part in parts.items():
            yield Claim(family, part, asked, holds, pose)
    gable = "prism([(0, 0), (4, 0), (4, 20), (20, 70), (0, 70)], 20)"
    hanging = {
        "ledge": f"{_PLATE}.fuse(block((0, 0, 4), (25.05, 1, 5)))",
        "on a stub": f"{_PLATE}.fuse(rod(0.5, (0, 0, 1), (0, 0, -1.05)))",
        "stalactite": f"{gable}.fuse(turned([(0, 35), (3, 65), (0, 65)]).translate((14, 10, 0)))",
        "on its tip": "turned([(0, 0), (5, 20), (0, 20)])",
        "on its ridge": "prism([(0, 0), (5, 20), (-5, 20)], 12)",
        "keel": "block((-9, -5, 0), (9, 2, 30)).fuse(prism([(0, 5), (2, 20), (-2, 20)], 12))",
    }
    for family, part in hanging.items():
        yield Claim(family, part, asked, False, pose)
    run = 2 * math.tan(math.radians(most))
    standing = {
        "pit": f"{_PLATE}.cut(turned([(0, 2), (6, 9), (0, 9)]))",
        "chamfered foot": (
            f"cq.Workplane().rect(20, 20).workplane(offset=2).rect({20 + 2 * run}, {20 + 2 * run}).loft()"
            ".val()"
        ),
    }
    for family, part in standing.items():
        yield Claim(family, part, asked, True, pose)
