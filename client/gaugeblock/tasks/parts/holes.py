"""Holes, alone and in patterns."""

import math
from collections.abc import Sequence

from gaugeblock.tasks.dice import Dice, n
from gaugeblock.tasks.parts.on_faces import FaceFeature, OnFace, centre, extruded, through, turned
from gaugeblock.tasks.parts.sites import AXES, Face, Sizes, Span

_WEB = 2


class Hole(FaceFeature):
    name = "through hole"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        return {"diameter": dice.number(3, min(14, site.room), 0.5)}

    def outline(self, placed: OnFace) -> str:
        return f".circle({n(placed['diameter'] / 2)})"

    def words(self, placed: OnFace) -> str:
        return f"a round hole {through(placed)}"


class BlindHole(Hole):
    name = "blind hole"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        return {**super().draw(dice, site), "depth": dice.number(2, min(18, site.depth - 2), 0.5)}

    def words(self, placed: OnFace) -> str:
        return "a blind hole with a flat bottom"


class Counterbore(Hole):
    name, round_part = "counterbored hole", "through-hole"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        diameter, depth = dice.number(3, 8, 0.5), dice.number(1.5, min(8, site.depth - 2), 0.5)
        return {
            "diameter": diameter,
            "counterbore diameter": diameter + dice.number(3, 6),
            "counterbore depth": depth,
        }

    def extent(self, placed: OnFace) -> Span:
        return (placed["counterbore diameter"],) * 2

    def is_sound(self, placed: OnFace) -> bool:
        stepped = placed["counterbore diameter"] >= placed["diameter"] + 2
        return stepped and placed["counterbore depth"] <= placed.site.depth - 1.5 and super().is_sound(placed)

    def words(self, placed: OnFace) -> str:
        return f"a hole {through(placed)}, counterbored from this face"

    def code(self, placed: OnFace) -> str:
        recess = extruded(
            placed, f".circle({n(placed['counterbore diameter'] / 2)})", -placed["counterbore depth"]
        )
        return f"{super().code(placed)}\nresult = result.cut({recess})"


class Countersink(Hole):
    name, round_part = "countersunk hole", "through-hole"
    _MOUTH = "countersink diameter at the face"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        diameter = dice.number(3, 8, 0.5)
        return {"diameter": diameter, self._MOUTH: diameter + dice.number(2, 6)}

    def extent(self, placed: OnFace) -> Span:
        return (placed[self._MOUTH],) * 2

    def is_sound(self, placed: OnFace) -> bool:
        return 1 <= self._sunk(placed) <= placed.site.depth - 1.5 and super().is_sound(placed)

    def words(self, placed: OnFace) -> str:
        return f"a hole {through(placed)}, countersunk from this face at an included angle of 90 degrees"

    def code(self, placed: OnFace) -> str:
        inwards = n(*(-placed.site.sign * (axis == placed.site.axis) for axis in range(3)))
        sizes = n(placed[self._MOUTH] / 2, placed["diameter"] / 2, self._sunk(placed))
        return (
            f"{super().code(placed)}\nresult = result.cut(cq.Solid.makeCone({sizes}, {centre(placed)}, "
            f"({inwards})))"
        )

    def _sunk(self, placed: OnFace) -> float:
        return (placed[self._MOUTH] - placed["diameter"]) / 2


class Row(Hole):
    name = "row of holes"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        diameter = dice.number(2.5, 6, 0.5)
        return {
            "number of holes": dice.number(3, 6),
            "diameter": diameter,
            "pitch": dice.number(diameter + 3, 16),
        }

    def copies(self, placed: OnFace) -> Sequence[Span]:
        count = int(placed["number of holes"])
        return [turned(placed, ((step - (count - 1) / 2) * placed["pitch"], 0)) for step in range(count)]

    def is_sound(self, placed: OnFace) -> bool:
        return placed["pitch"] >= placed["diameter"] + _WEB and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        pitches, counts = turned(placed, (placed["pitch"], 1)), turned(placed, (placed["number of holes"], 1))
        return f".rarray({n(*pitches, *counts)}){super().outline(placed)}"

    def words(self, placed: OnFace) -> str:
        return (
            f"a straight row of evenly spaced holes {through(placed)}, running along {placed.lengthwise}, "
            "whose centre is the middle of the row"
        )


class FourHoles(Hole):
    name = "four holes"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        spacings = zip(self._spacings(site), site.spans, strict=True)
        return {
            "diameter": dice.number(3, 6.5, 0.5),
            **{name: dice.number(10, high - low - 14, 2) for name, (low, high) in spacings},
        }

    def copies(self, placed: OnFace) -> Sequence[Span]:
        first, second = (placed[name] / 2 for name in self._spacings(placed.site))
        return [(a, b) for a in (-first, first) for b in (-second, second)]

    def is_sound(self, placed: OnFace) -> bool:
        apart = all(placed[name] >= placed["diameter"] + _WEB for name in self._spacings(placed.site))
        return apart and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        return (
            f".rarray({n(*(placed[name] for name in self._spacings(placed.site)))}, 2, "
            f"2){super().outline(placed)}"
        )

    def words(self, placed: OnFace) -> str:
        return (
            f"a pattern of four holes {through(placed)}, at the corners of a rectangle, whose centre is "
            "the pattern's"
        )

    def _spacings(self, site: Face) -> list[str]:
        return [f"centre spacing along {AXES[axis]}" for axis in site.axes]


class BoltCircle(Hole):
    name, round_part = "bolt circle", "hole"
    _CIRCLE = "pitch circle diameter"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        least, most = (
            (max(18, 2 * site.ring[0] + 16), 2 * site.ring[1] - 16) if site.ring else (18, site.room - 6)
        )
        count, diameter = dice.pick((3, 5, 6, 8)), dice.number(3, 7, 0.5)
        return {"number of holes": count, "diameter": diameter, self._CIRCLE: dice.number(least, most, 2)}

    def copies(self, placed: OnFace) -> Sequence[Span]:
        count, radius = int(placed["number of holes"]), placed[self._CIRCLE] / 2
        angles = (2 * math.pi * step / count for step in range(count))
        # Rounded, so that no library's last digit decides whether it fits.
        return [(round(radius * math.cos(angle), 3), round(radius * math.sin(angle), 3)) for angle in angles]

    def is_sound(self, placed: OnFace) -> bool:
        apart = 2.5 * placed[self._CIRCLE] / placed["number of holes"] >= placed["diameter"] + _WEB
        return apart and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        circle = n(placed[self._CIRCLE] / 2, 0, 360, placed["number of holes"])
        return f".polarArray({circle}){super().outline(placed)}"

    def words(self, placed: OnFace) -> str:
        first = AXES[placed.site.axes[0]]
        return (
            f"a circle of evenly spaced holes {through(placed)}, one of them straight along +{first} from "
            "the circle's centre"
        )
