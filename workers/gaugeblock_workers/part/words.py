"""Lengths, places and directions as an engineer writes them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats


class Words:
    """Numbers are given to about a twentieth of the tolerance."""

    def __init__(self, tolerance: float) -> None:
        self._decimals = max(0, math.ceil(-math.log10(tolerance / 20) - 0.5))
        self._slack = tolerance / 10

    def mm(self, length: float) -> str:
        return np.format_float_positional(round(float(length), self._decimals) + 0.0, trim="-")

    def size(self, sides: Iterable[float]) -> str:
        """These come from a mesh, which falls a little short of a curve, so a round number is preferred."""
        rounded = (
            near if abs((near := round(side, self._decimals - 1)) - side) < self._slack else side
            for side in sides
        )
        return " × ".join(text for text in map(self.mm, rounded) if text != "0")

    def point(self, coordinates: Iterable[float]) -> str:
        return f"({', '.join(map(self.mm, coordinates))})"

    def on_axis(self, point: Floats, axis: Sequence[float]) -> str:
        """Along X, Y or Z, the other two coordinates say where."""
        along = _main_axis(axis)
        return self.point(point if along is None else np.delete(point, along))


def direction(vector: Sequence[float], *, signed: bool = False) -> str:
    if (along := _main_axis(vector)) is None:
        return f"({', '.join(f'{round(part, 2) + 0.0:g}' for part in vector)})"
    return "+-"[vector[along] < 0] * signed + "XYZ"[along]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("s", "ch")) else "s")


def _main_axis(vector: Sequence[float]) -> int | None:
    along = int(np.abs(vector).argmax())
    return along if abs(vector[along]) > 1 - 1e-6 else None
