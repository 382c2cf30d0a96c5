"""Boxes and cylinders, and how deep a point is in one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, dots, lengths, units


class Space(ABC):
    """It is convex, which is what lets a few points bound the depth of all between them."""

    centre: Floats
    inradius: float

    @abstractmethod
    def depths(self, points: Floats) -> Floats:
        """Below 0, the distance outside."""

    @abstractmethod
    def deepest_within(self, hulls: Floats) -> Floats:
        """For each set of points, a depth that nothing in their convex hull exceeds."""


class Box(Space):
    def __init__(self, low: Sequence[float], high: Sequence[float]) -> None:
        self.centre, self._half = np.add(high, low) / 2, np.subtract(high, low) / 2
        self.inradius = float(self._half.min())

    def depths(self, points: Floats) -> Floats:
        return _depths(np.abs(points - self.centre) - self._half)

    def deepest_within(self, hulls: Floats) -> Floats:
        offsets = hulls - self.centre
        nearest = np.maximum(np.maximum(offsets.min(axis=1), -offsets.max(axis=1)), 0)
        bounds: Floats = (self._half - nearest).min(axis=1)
        return bounds


class Cylinder(Space):
    def __init__(
        self, start: Sequence[float] | Floats, end: Sequence[float] | Floats, diameter: float
    ) -> None:
        span = np.subtract(end, start, dtype=float)
        self.centre, self._axis = np.add(start, end) / 2, units(span)
        self._radius, self._half = diameter / 2, float(lengths(span)) / 2
        self.inradius = min(self._radius, self._half)

    def depths(self, points: Floats) -> Floats:
        heights, spokes = self._cylindrical(points)
        return _depths(np.stack([lengths(spokes) - self._radius, np.abs(heights) - self._half], axis=-1))

    def deepest_within(self, hulls: Floats) -> Floats:
        heights, spokes = self._cylindrical(hulls)
        along = np.maximum(np.maximum(heights.min(axis=1), -heights.max(axis=1)), 0)
        # No point of a hull is nearer to the axis than all its points are along any one direction.
        # The best is towards the nearest point of the triangle that the first three make.
        corners, sides = spokes[:, :3], spokes[:, [1, 2, 0]] - spokes[:, :3]
        feet = corners - (dots(corners, sides) / (dots(sides, sides) + 1e-300)).clip(-1, 0)[..., None] * sides
        ways = units(feet[np.arange(len(feet)), dots(feet, feet).argmin(axis=1)])
        across = np.maximum(dots(spokes, ways[:, None]).min(axis=1), 0)
        bounds: Floats = np.minimum(self._half - along, self._radius - across)
        return bounds

    def _cylindrical(self, points: Floats) -> tuple[Floats, Floats]:
        heights = (points - self.centre) @ self._axis
        return heights, points - self.centre - heights[..., None] * self._axis


def _depths(excess: Floats) -> Floats:
    depths: Floats = -lengths(np.maximum(excess, 0)) - np.minimum(excess.max(axis=-1), 0)
    return depths
