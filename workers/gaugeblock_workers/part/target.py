"""All that can be known of a reference before any answer."""

import itertools
import math
from collections import defaultdict

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.part.model import Model

# A feature earns something within this many tolerances, or this share of the diagonal if that is more.
_REACH_TOLERANCES, _REACH_SHARE = 16, 0.05
_BODY_WEIGHT = 0.15


class Sampled:
    """A boundary whose triangles have owners, with as many samples on the least of those as on the rest."""

    def __init__(self, boundary: Boundary, owners: Indices, most: int) -> None:
        self.boundary, self.owners, self.finder = boundary, owners, Finder(boundary)
        self.areas = np.bincount(owners, boundary.areas)
        self.each = most if len(self.areas) <= 400 else most // 2
        self.samples = boundary.sampled(owners, self.each)

    def of(self, owner: int) -> slice:
        return slice(owner * self.each, (owner + 1) * self.each)

    def shares(self, values: Floats) -> Floats:
        """For each owner, the mean over its samples."""
        means: Floats = values.reshape(-1, self.each).mean(axis=1)
        return means


class Target(Sampled):
    """Its owners are its surfaces."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.boundary, model.surface_of[model.boundary.faces], most=32)
        self.model, self.tolerance = model, model.tolerance
        self.diagonal = float(np.linalg.norm(model.volume.size))
        self.reach = max(_REACH_TOLERANCES * self.tolerance, _REACH_SHARE * self.diagonal)
        self.solid = model.volume.in_box_of(model.volume).solid()

        self.feature_of = np.empty(len(model.surfaces), np.int64)
        equal = defaultdict(list)
        for number, feature in enumerate(model.features):
            self.feature_of[feature.surfaces] = number
            equal[feature.noun, feature.size].append(number)
        self.groups: list[list[int]] = list(equal.values())
        self.weights = self._weights()

    def _weights(self) -> Floats:
        """They add up to 1. A group weighs the root of its surfaces, so no pattern drowns out the rest."""
        features, weights = self.model.features, np.zeros(len(self.model.features))
        for group in self.groups:
            weights[group] = math.sqrt(sum(len(features[number].surfaces) for number in group)) / len(group)
        if features[0].is_body and len(features) > 1:
            weights[0] = weights[1:].sum() * _BODY_WEIGHT / (1 - _BODY_WEIGHT)
        shares: Floats = weights / weights.sum()
        return shares

    def block(self) -> Boundary:
        """The bounding block."""
        ends = np.array([self.boundary.vertices.min(axis=0), self.boundary.vertices.max(axis=0)])
        square, vertices, normals = [(0, 0), (1, 0), (1, 1), (0, 1)], [], []
        for axis, side in itertools.product(range(3), (0, 1)):
            vertices += [ends[np.roll([side, *corner], axis), range(3)] for corner in square]
            normals += [np.eye(3)[axis] * (2 * side - 1)] * 4
        triangles = np.array(
            [4 * face + np.array(half) for face in range(6) for half in ((0, 1, 2), (0, 2, 3))]
        )
        return Boundary(
            np.array(vertices), np.array(normals), triangles, np.arange(12) // 2, np.zeros(6, bool)
        )
