"""Features that are sunk into a flat face, or that rise from it."""

from gaugeblock.tasks.dice import Dice, n
from gaugeblock.tasks.parts.on_faces import (
    FaceFeature,
    OnFace,
    extruded,
    outwards,
    through,
    turned,
    workplane,
)
from gaugeblock.tasks.parts.sites import AXES, Face, Sizes, Span


def _depth(dice: Dice, site: Face, most: float = 10) -> float:
    return dice.number(1.5, min(most, site.depth - 2), 0.5)


def _lies(placed: OnFace) -> str:
    return f"with its length along {placed.lengthwise} and its width along {placed.crosswise}"


class _Oblong(FaceFeature):
    def extent(self, placed: OnFace) -> Span:
        return placed["length"], placed["width"]

    def outline(self, placed: OnFace) -> str:
        return f".rect({n(*turned(placed, self.extent(placed)))})"


class Pocket(_Oblong):
    name = "pocket"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        width = dice.number(8, min(24, site.room))
        sizes = {"length": width + dice.number(2, 16), "width": width}
        return {**sizes, "depth": _depth(dice, site), "corner radius": dice.number(1, 3, 0.5)}

    def is_sound(self, placed: OnFace) -> bool:
        return 2 * placed["corner radius"] + 1 <= min(self.extent(placed)) and super().is_sound(placed)

    def words(self, placed: OnFace) -> str:
        return f"a rectangular pocket with four rounded corners and a flat floor, {_lies(placed)}"

    def code(self, placed: OnFace) -> str:
        block = extruded(placed, self.outline(placed), -placed["depth"])
        return (
            f'result = result.cut({block}.edges("|{AXES[placed.site.axis]}")'
            f".fillet({n(placed['corner radius'])}))"
        )


class Window(_Oblong):
    name = "window"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        width = dice.number(5, min(16, site.room))
        return {"length": width + dice.number(1, 14), "width": width}

    def words(self, placed: OnFace) -> str:
        return f"a rectangular opening with sharp corners {through(placed)}, {_lies(placed)}"


class Slot(FaceFeature):
    name = "slot"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        width = dice.number(3, 9)
        return {"overall length": width + dice.number(5, 24), "width": width}

    def extent(self, placed: OnFace) -> Span:
        return placed["overall length"], placed["width"]

    def is_sound(self, placed: OnFace) -> bool:
        return placed["overall length"] >= placed["width"] + 2 and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        return f".slot2D({n(*self.extent(placed), placed.turn % 2 * 90)})"

    def words(self, placed: OnFace) -> str:
        return f"a slot with semicircular ends {through(placed)}, {_lies(placed)}"


class Socket(FaceFeature):
    name = "hexagonal socket"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        return {"size across corners": dice.number(7, min(18, site.room)), "depth": _depth(dice, site, 8)}

    def extent(self, placed: OnFace) -> Span:
        return (placed["size across corners"],) * 2

    def outline(self, placed: OnFace) -> str:
        return f".polygon(6, {n(placed['size across corners'])})"

    def words(self, placed: OnFace) -> str:
        return (
            "a regular hexagonal recess with a flat floor, with two opposite corners in line along "
            f"{AXES[placed.site.axes[0]]}"
        )


class RingGroove(FaceFeature):
    name = "ring groove"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        outer = dice.number(12, min(30, site.room))
        return {
            "outer diameter": outer,
            "radial width": dice.number(1.5, 3.5, 0.5),
            "depth": _depth(dice, site, 3),
        }

    def extent(self, placed: OnFace) -> Span:
        return (placed["outer diameter"],) * 2

    def is_sound(self, placed: OnFace) -> bool:
        return placed["outer diameter"] - 2 * placed["radial width"] >= 4 and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        outer = placed["outer diameter"] / 2
        return f".circle({n(outer)}).circle({n(outer - placed['radial width'])})"

    def words(self, placed: OnFace) -> str:
        return "a circular groove of rectangular section, as for an O-ring"


class Boss(FaceFeature):
    name = "boss"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        return {"diameter": dice.number(6, min(20, site.room)), "height": dice.number(3, 14)}

    def outline(self, placed: OnFace) -> str:
        return f".circle({n(placed['diameter'] / 2)})"

    def words(self, placed: OnFace) -> str:
        return "a solid round boss that stands out from the face"


class Standoff(Boss):
    name, round_part = "standoff", "outside"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        bore = dice.number(2.5, 6, 0.5)
        return {
            "diameter": dice.number(bore + 4, bore + 8),
            "height": dice.number(4, 14),
            "bore diameter": bore,
        }

    def is_sound(self, placed: OnFace) -> bool:
        return placed["diameter"] >= placed["bore diameter"] + 2 and super().is_sound(placed)

    def outline(self, placed: OnFace) -> str:
        return f"{super().outline(placed)}.circle({n(placed['bore diameter'] / 2)})"

    def words(self, placed: OnFace) -> str:
        return "a round tube that stands out from the face, with a bore that stops at the face"


class Rib(_Oblong):
    name = "rib"

    def draw(self, dice: Dice, site: Face) -> Sizes:
        height = dice.number(3, 8)
        return {"length": 2 * height + dice.number(6, 30), "width": dice.number(2, 5), "height": height}

    def is_sound(self, placed: OnFace) -> bool:
        return placed["length"] >= 2 * placed["height"] + 2 and super().is_sound(placed)

    def words(self, placed: OnFace) -> str:
        return (
            f"a rib that stands out from the face, {_lies(placed)}; its long sides are square to the face, "
            "and both ends slope in at 45 degrees from foot to crest, so its length is that of its foot"
        )

    def code(self, placed: OnFace) -> str:
        height = placed["height"]
        crest = n(*turned(placed, (placed["length"] - 2 * height, placed["width"])))
        rib = (
            f"{workplane(placed)}{self.outline(placed)}.workplane(offset={n(height * outwards(placed))})"
            f".rect({crest})"
        )
        return f"result = result.union({rib}.loft(ruled=True))"
