"""Cases for walls."""

import math
from collections.abc import Iterator

from gaugeblock_evaluation.validation.design.cases import Claim, Dice

_BLOCK = "block((-25, -20, 0), (25, 20, 12))"


def _parts(dice: Dice, t: float) -> dict[str, str]:
    """The thinnest wall of each is `t`, which is 3 at most."""
    x, y, d, w = dice.mm(-8, 8), dice.mm(-6, 6), dice.mm(3, 9), dice.mm(0.2, 2)
    side, groove = t / math.sin(math.pi / 3), dice.mm(3, 12)
    return {
        "rib": f"{_BLOCK}.fuse(block(({x}, {y}, 12), ({x + t}, {y + 9}, 16)))",
        "pin": f"{_BLOCK}.fuse(rod({t}, ({x}, {y}, 12), (0, 0, 6)))",
        "three-sided pin": f"{_BLOCK}.fuse(prism([(0, 4), ({side}, 4), ({side / 2}, {4 + t})], 30))",
        "pocket floor": f"{_BLOCK}.cut(block(({x}, {y}, {t}), ({x + w}, {y + w}, 13)))",
        "shell": f"cq.Workplane().box(40, 30, 20).edges('|Z').fillet(6).faces('>Z').shell({-t}).val()",
        "tube": f"rod({d + 2 * t}, (0, 0, 0), (0, 0, 20)).cut(rod({d}, (0, 0, 0), (0, 0, 20)))",
        "hole near an edge": (
            f"{_BLOCK}.cut(rod({d}, (0, 0, 0), (0, 0, 12)).rotate((0, 0, 0), (0, 0, 1), 23)"
            f".translate(({x}, {20 - t - d / 2}, 0)))"
        ),
        "two holes": (
            f"{_BLOCK}.cut(rod({d}, (0, 0, 0), (0, 0, 12)), "
            f"rod(4, ({0.8 * (d / 2 + 2 + t)}, {0.6 * (d / 2 + 2 + t)}, 0), (0, 0, 12)))"
        ),
        "crossing slots": (
            f"{_BLOCK}.cut(block(({x}, -30, -1), ({x + w}, 30, 4.5)), block((-30, {y}, {4.5 + t}), "
            f"(30, {y + w}, 13)))"
        ),
        "crossing bores": (
            "block((-25, -20, 0), (25, 20, 26))"
            f".cut(rod(5, ({x}, -30, 8), (0, 60, 0)), rod(4, (-30, {y}, {12.5 + t}), (60, 0, 0)))"
        ),
        "bubble near a face": (
            f"block((-25, -20, 0), (25, 20, 20)).cut(ball({d}, (0, 0, 0)).rotate((0, 0, 0), (1, 2, 0), 50)"
            f".translate(({x}, {y}, {t + d / 2})))"
        ),
        "V groove": (
            f"{_BLOCK}.cut(prism([({x}, {t}), ({x + groove}, 13), ({x - groove}, 13)], 60)"
            ".translate((0, -30, 0)))"
        ),
        "two V grooves": (
            f"{_BLOCK}.cut(*(prism([({x}, 6 + way * {t / 2}), ({x + groove}, 6 + way * 7), "
            f"({x - groove}, 6 + way * 7)], 60).translate((0, -30, 0)) for way in (1, -1)))"
        ),
        "drill point": (
            f"{_BLOCK}.cut(turned([(0, {t}), ({d / 2}, {t + 0.3 * d}), ({d / 2}, 13), (0, 13)])"
            f".translate(({x}, {y}, 0)))"
        ),
        "pockets corner to corner": (
            f"{_BLOCK}.cut(block((-9, -9, -1), (0, 0, 13)), block(({0.6 * t}, {0.8 * t}, -1), (12, 12, 13)))"
        ),
    }


def limits(dice: Dice) -> Iterator[Claim]:
    least, pose = dice.mm(0.5, 3), dice.pose()
    for share, holds in ((1, True), (0.98, False)):
        for family, part in _parts(dice, least * share).items():
            yield Claim(family, part, {"check": "wall", "min": least}, holds, pose)


def edges(dice: Dice) -> Iterator[Claim]:
    size, pose = dice.mm(0.2, 3), dice.pose()
    box = "cq.Workplane().box(40, 30, 12)"
    sound = {
        "chamfers": f"{box}.edges().chamfer({size}).val()",
        "fillets": f"{box}.edges().fillet({size}).val()",
        "knife edge": f"prism([(0, 0), (40, 0), (0, {40 * math.tan(math.radians(dice.mm(16, 40)))})], 30)",
        "spike": f"turned([(0, 0), ({dice.mm(6, 20)}, 0), (0, 30)])",
        "countersink": f"{box}.faces('>Z').workplane().cskHole(5, {8 + 2 * size}, 90).val()",
        "engraving": f"{_BLOCK}.cut(block((0, -9, 11.9), ({size}, 9, 13)))",
    }
    thin = {
        "feather edge": f"prism([(0, 0), (60, 0), (0, {60 * math.tan(math.radians(dice.mm(4, 12)))})], 30)",
        "membrane": f"{_BLOCK}.cut(rod(0.5, (3, 3, 0.005), (0, 0, 20)))",
        "whisker": f"{_BLOCK}.fuse(rod(0.01, (3, 3, 1), (0, 0, 12)))",
        "joined along an edge": f"{_BLOCK}.fuse(block((25, 20, 0), (35, 30, 12)))",
        "joined at a corner": f"{_BLOCK}.fuse(block((25, 20, 12), (35, 30, 22)))",
        "pockets that touch": f"{_BLOCK}.cut(block((-9, -9, 4), (0, 0, 13)), block((0, 0, 4), (9, 9, 13)))",
        "tapered rib": f"{_BLOCK}.fuse(prism([(0, 12), (1.6, 12), (1, 14), (0.6, 14)], 12))",
        "toothed sheet": "prism([(0, 0), (20, 0), *((20 - 2 * n, 2.6 - n % 2 * 2) for n in range(11))], 12)",
    }
    for holds, parts in ((True, sound), (False, thin)):
        for family, part in parts.items():
            yield Claim(family, part, {"check": "wall", "min": 2}, holds, pose)
