"""Features on the outside of a turned body."""

from abc import abstractmethod
from collections.abc import Sequence

from gaugeblock.tasks.dice import Dice, n
from gaugeblock.tasks.parts.placed import Box, Feature, Placed
from gaugeblock.tasks.parts.sites import Round, Sizes, Span

OnRound = Placed[Round]


class _RoundFeature(Feature[Round]):
    goes_on = Round
    along_z: str

    @abstractmethod
    def section(self, placed: OnRound) -> tuple[Span, Span]:
        """The space that it takes along X and Y, before it is turned."""

    def is_sound(self, placed: OnRound) -> bool:
        leaves = placed.sizes.get("depth", 0) <= min(placed.site.depth - 2, placed.site.radius / 2)
        return leaves and placed.site.holds(self.boxes(placed)[0][2:])

    def boxes(self, placed: OnRound) -> Sequence[Box]:
        x, y = self.section(placed)
        for _ in range(placed.turn):
            x, y = (-y[1], -y[0]), x
        return [(x, y, (placed.at[2] - placed[self.along_z] / 2, placed.at[2] + placed[self.along_z] / 2))]


def _side(placed: OnRound) -> str:
    return ("+X", "+Y", "-X", "-Y")[placed.turn]


def _milled(placed: OnRound, outline: str) -> str:
    """From its floor outwards."""
    sign, floor = -1 if placed.turn > 1 else 1, placed.site.radius - placed["depth"]
    plane, origin, normal = ("XZ", (0, sign * floor), -1) if placed.turn % 2 else ("YZ", (sign * floor, 0), 1)
    tool = f'cq.Workplane("{plane}", origin=({n(*origin, placed.at[2])})){outline}'
    return f"result = result.cut({tool}.extrude({n(sign * normal * (placed['depth'] + 1))}))"


class Groove(_RoundFeature):
    name, along_z = "groove", "width along Z"

    def draw(self, dice: Dice, site: Round) -> Sizes:
        return {self.along_z: dice.number(2, 6), "depth": dice.number(1, 3, 0.5)}

    def section(self, placed: OnRound) -> tuple[Span, Span]:
        return ((-placed.site.radius, placed.site.radius),) * 2

    def words(self, placed: OnRound) -> str:
        return "a groove of rectangular section, turned all the way round"

    def code(self, placed: OnRound) -> str:
        radius, width = placed.site.radius, placed[self.along_z]
        ring = f".circle({n(radius + 1)}).circle({n(radius - placed['depth'])}).extrude({n(width)})"
        return f"result = result.cut(cq.Workplane(origin=(0, 0, {n(placed.at[2] - width / 2)})){ring})"


class Keyway(_RoundFeature):
    name, along_z = "keyway", "overall length along Z"

    def draw(self, dice: Dice, site: Round) -> Sizes:
        width = dice.number(3, 8)
        return {self.along_z: width + dice.number(5, 18), "width": width, "depth": dice.number(2, 4, 0.5)}

    def section(self, placed: OnRound) -> tuple[Span, Span]:
        return (placed.site.radius - placed["depth"], placed.site.radius), (
            -placed["width"] / 2,
            placed["width"] / 2,
        )

    def is_sound(self, placed: OnRound) -> bool:
        radius, width = placed.site.radius, placed["width"]
        walled = radius**2 - width**2 / 4 >= (radius - placed["depth"] + 1) ** 2
        return walled and placed[self.along_z] >= width + 2 and super().is_sound(placed)

    def words(self, placed: OnRound) -> str:
        return (
            f"a keyway with semicircular ends and a flat floor, milled into the {_side(placed)} side; "
            "its depth is from the round surface, on its centre line"
        )

    def code(self, placed: OnRound) -> str:
        return _milled(placed, f".slot2D({n(placed[self.along_z], placed['width'])}, 90)")


class Flat(_RoundFeature):
    name, along_z = "flat", "length along Z"

    def draw(self, dice: Dice, site: Round) -> Sizes:
        return {self.along_z: dice.number(6, 18), "depth": dice.number(1, 3, 0.5)}

    def section(self, placed: OnRound) -> tuple[Span, Span]:
        radius = placed.site.radius
        half = round((radius**2 - (radius - placed["depth"]) ** 2) ** 0.5, 3)
        return (radius - placed["depth"], radius), (-half, half)

    def words(self, placed: OnRound) -> str:
        return (
            f"a flat with square shoulders, milled right across the {_side(placed)} side; "
            "its depth is from the round surface, at its middle"
        )

    def code(self, placed: OnRound) -> str:
        return _milled(placed, f".rect({n(2 * placed.site.radius, placed[self.along_z])})")


class CrossHole(_RoundFeature):
    name, along_z = "cross hole", "diameter"

    def draw(self, dice: Dice, site: Round) -> Sizes:
        return {"diameter": dice.number(3, 7, 0.5)}

    def section(self, placed: OnRound) -> tuple[Span, Span]:
        return (-placed.site.radius, placed.site.radius), (-placed["diameter"] / 2, placed["diameter"] / 2)

    def words(self, placed: OnRound) -> str:
        return (
            f"a hole parallel to {_side(placed)[1]} that crosses the Z axis, and goes through the whole part"
        )

    def code(self, placed: OnRound) -> str:
        plane = f'cq.Workplane("{"XZ" if placed.turn % 2 else "YZ"}", origin=(0, 0, {n(placed.at[2])}))'
        return (
            f"result = result.cut({plane}.circle({n(placed['diameter'] / 2)})"
            f".extrude({n(placed.site.radius + 1)}, both=True))"
        )
