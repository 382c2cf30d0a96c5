"""Measuring through the material, and keeping the thinnest wall so far."""

from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, dots
from gaugeblock_workers.geometry.nearest import Finder

# Faces that close in at a wider angle make a sharp edge, and no wall.
WEDGE = np.radians(14)


class Chords(NamedTuple):
    starts: Floats
    ways: Floats
    lengths: Floats
    """Infinite where the ray does not leave the material."""
    far_normals: Floats

    @property
    def cosines(self) -> Floats:
        return dots(self.ways, self.far_normals)

    def only(self, which: Mask | Indices) -> "Chords":
        return Chords._make(column[which] for column in self)


class Gauge:
    def __init__(self, finder: Finder, size: float, least: float) -> None:
        self.finder, self.size, self.least = finder, size, least
        self.thinnest, self.place = np.inf, np.zeros(3)

    def cast(self, flat: Floats, starts: Floats, ways: Floats) -> Chords:
        """From points of the true surface, which lie over the points `flat` of the mesh."""
        hits = self.finder.ahead(flat + 1e-9 * self.size * ways, ways)
        cosines = dots(ways, hits.normals)
        leaves = np.isfinite(hits.distances) & (cosines > 0.05)
        runs = dots(hits.points - starts, hits.normals) / np.where(leaves, cosines, 1)
        return Chords(starts, ways, np.where(leaves, np.maximum(runs, 0), np.inf), hits.normals)

    def from_surface(self, points: Floats) -> Chords:
        """From the surface nearest to each of these points, along its normal."""
        triangles, flat = self.finder.beneath(points)
        flat += 1e-4 * (self.finder.boundary.corners[triangles].mean(axis=1) - flat)
        on = self.finder.lifted(triangles, flat)
        return self.noted(self.cast(flat, on.points, -on.normals))

    def noted(self, chords: Chords) -> Chords:
        self.note(chords.only(chords.cosines >= np.cos(WEDGE)))
        return chords

    def note(self, walls: Chords) -> None:
        if len(walls.lengths) and walls.lengths.min() < self.thinnest:
            start, way, self.thinnest, _ = (column[walls.lengths.argmin()] for column in walls)
            self.place = start + way * self.thinnest / 2
