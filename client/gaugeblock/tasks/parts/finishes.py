"""Fillets and chamfers, which go on the bare body before any other feature."""

from collections.abc import Sequence

from gaugeblock.tasks.dice import Dice, n
from gaugeblock.tasks.parts.placed import Box, Feature, Placed
from gaugeblock.tasks.parts.sites import Edges, Sizes


class Fillet(Feature[Edges]):
    name, goes_on, size = "fillet", Edges, "radius"

    def draw(self, dice: Dice, site: Edges) -> Sizes:
        return {self.size: dice.number(1, site.most, 0.5)}

    def is_sound(self, placed: Placed[Edges]) -> bool:
        return placed[self.size] <= placed.site.most

    def boxes(self, placed: Placed[Edges]) -> Sequence[Box]:
        return []

    def words(self, placed: Placed[Edges]) -> str:
        return "a fillet"

    def code(self, placed: Placed[Edges]) -> str:
        return f"result = result{placed.site.selector}.{self.name}({n(placed[self.size])})"


class Chamfer(Fillet):
    name, size = "chamfer", "setback"

    def words(self, placed: Placed[Edges]) -> str:
        return "a chamfer that is set back equally along both faces"
