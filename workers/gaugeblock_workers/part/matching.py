"""Each side's samples against the other's surface."""

from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Mask, dots
from gaugeblock_workers.geometry.boundary import Boundary, Samples
from gaugeblock_workers.geometry.nearest import Matches
from gaugeblock_workers.part.target import Sampled, Target

# A diameter that is off by twice the tolerance moves its wall by just one, and must not pass.
_LIMIT = 0.98


class Measured(NamedTuple):
    nearest: Matches
    facing: Matches
    distances: Floats
    """To the other surface, whichever way it faces."""
    cosines: Floats
    """Between each sample's normal and that of its facing match."""


class Matching:
    def __init__(self, target: Target, answer: Boundary) -> None:
        self.target, self.answer = target, Sampled(answer, answer.faces, most=16)
        self.limit = _LIMIT * target.tolerance
        # A stray giant has a coarse mesh, and must not loosen the fit of the rest.
        self.slack = target.boundary.sag + min(answer.sag, 2 * target.boundary.sag + target.tolerance)
        self.wanted = self.measure(target.samples, self.answer, target.reach)
        self.given = self.measure(self.answer.samples, target, target.reach)

        # The wall of a sealed cavity is no hole and no pocket.
        sealed = _in_cavity(answer, self.wanted.facing) & ~_in_cavity(target.boundary, target.samples)
        self.wanted.facing.distances[sealed] = np.inf
        sealed = _in_cavity(answer, self.answer.samples) & ~_in_cavity(target.boundary, self.given.facing)
        self.given.facing.distances[sealed] = np.inf

    def measure(self, samples: Samples, other: Sampled, reach: float) -> Measured:
        nearest = other.finder.nearest(samples.points, self.slack)
        facing = other.finder.facing(samples, nearest, reach + self.slack, self.slack)
        distances = np.minimum(nearest.distances, facing.distances)
        return Measured(nearest, facing, distances, dots(samples.normals, facing.normals))

    @property
    def behind(self) -> Mask:
        """The answer's samples whose nearest wanted surface faces the other way."""
        opposed = dots(self.answer.samples.normals, self.given.nearest.normals) < -0.5
        behind: Mask = opposed & (self.given.nearest.distances <= self.target.reach)
        return behind

    @property
    def backs(self) -> Mask:
        """The answer's samples that lie just behind a wanted surface, as the back of a thin sheet does."""
        backs: Mask = self.behind & np.isinf(self.given.facing.distances)
        return backs

    @property
    def strays(self) -> Mask:
        """The answer's samples that are no attempt at any wanted surface."""
        strays: Mask = np.isinf(self.given.facing.distances) & (
            (self.given.distances > self.limit) | self.backs
        )
        return strays


def _in_cavity(boundary: Boundary, places: Samples | Matches) -> Mask:
    return boundary.in_cavity[boundary.faces[places.triangles]]
