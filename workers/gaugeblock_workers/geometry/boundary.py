"""A part's surface as triangles that know their face, and how the true surface bulges over them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, dots, lengths, units

_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]
_AGREEING = np.cos(np.radians(40))


class Samples(NamedTuple):
    points: Floats
    normals: Floats
    triangles: Indices

    def only(self, which: Any) -> "Samples":
        return Samples(self.points[which], self.normals[which], self.triangles[which])

    def joined(self, more: "Samples") -> "Samples":
        return Samples._make(map(np.concatenate, zip(self, more, strict=True)))


@dataclass(frozen=True)
class Boundary:
    """Faces share no vertices. Each vertex lies on its face's true surface, and has its outward normal."""

    vertices: Floats
    normals: Floats
    triangles: Indices
    faces: Indices
    """For each triangle."""
    in_cavity: Mask
    """For each face."""

    def arrays(self) -> list[NDArray[Any]]:
        indices = self.triangles.astype(np.int32), self.faces.astype(np.int32)
        return [self.vertices, self.normals.astype(np.float32), *indices, self.in_cavity]

    @classmethod
    def read(cls, arrays: Iterator[NDArray[Any]]) -> Self:
        types: list[Any] = [np.float64, np.float64, np.int64, np.int64, np.bool_]
        return cls(*[next(arrays).astype(each) for each in types])

    def placed(self, matrix: Floats, shift: Floats) -> Self:
        """`matrix` turns, and may scale uniformly."""
        return replace(
            self, vertices=self.vertices @ matrix.T + shift, normals=units(self.normals @ matrix.T)
        )

    @cached_property
    def corners(self) -> Floats:
        return self.vertices[self.triangles]

    @cached_property
    def corner_normals(self) -> Floats:
        """At the tip of a cone there is no normal, so the other two corners lend theirs."""
        own = self.normals[self.triangles]
        after, before = own[:, _NEXT], own[:, _PREVIOUS]
        odd = (np.maximum(dots(own, after), dots(own, before)) < _AGREEING) & (
            dots(after, before) > _AGREEING
        )
        own[odd] = units(after[odd] + before[odd])
        return own

    @cached_property
    def directions(self) -> Floats:
        return units(self.corner_normals.sum(axis=1))

    @cached_property
    def areas(self) -> Floats:
        sides = self.corners[:, 1:] - self.corners[:, :1]
        return lengths(np.cross(sides[:, 0], sides[:, 1])) / 2

    @cached_property
    def face_areas(self) -> Floats:
        return np.bincount(self.faces, self.areas, len(self.in_cavity)).astype(np.float64)

    @cached_property
    def bulges(self) -> Floats:
        """Four times the height of the true surface over the middle of each side."""
        sides = self.corners[:, _NEXT] - self.corners
        here, there = -dots(sides, self.corner_normals), dots(sides, self.corner_normals[:, _NEXT])
        # The two ends agree on a smooth surface. Their harmonic mean heeds the smaller where they do not.
        agreed = here * there > 0
        return np.where(agreed, 2 * here * there / np.where(agreed, here + there, 1), 0)

    @cached_property
    def sag(self) -> float:
        return float(np.abs(self.bulges).max(initial=0) / 4)

    @cached_property
    def patches(self) -> Floats:
        """Each triangle's corners, and then the points of the true surface over the middles of its sides."""
        ways = units(self.corner_normals + self.corner_normals[:, _NEXT])
        middles = (self.corners + self.corners[:, _NEXT]) / 2 + self.bulges[..., None] / 4 * ways
        return np.concatenate([self.corners, middles], axis=1)

    def lifted(self, triangles: Indices, weights: Floats) -> Samples:
        """The points of the true surface over these places, to second order."""
        flat = np.einsum("nc,ncd->nd", weights, self.corners[triangles])
        normals = units(np.einsum("nc,ncd->nd", weights, self.corner_normals[triangles]))
        heights = dots(weights * weights[:, _NEXT], self.bulges[triangles])
        return Samples(flat + heights[:, None] * normals, normals, triangles)

    def sampled(self, owners: Indices, count: int) -> Samples:
        """`count` points for each owner of triangles, whatever its area, in the owners' order."""
        order = np.argsort(owners, kind="stable")
        # As shares, or a tiny face would be lost in the rounding of a large sum.
        covered = np.cumsum(self.areas[order] / np.bincount(owners, self.areas)[owners[order]])
        wanted = np.arange(owners.max() + 1)[:, None] + (np.arange(count) + 0.5) / count
        chosen = order[np.searchsorted(covered, wanted.ravel()).clip(max=len(order) - 1)]
        return self.lifted(chosen, np.tile(_spread(count), (len(wanted), 1)))

    @cached_property
    def landmarks(self) -> Samples:
        """Every vertex, and the middle of every triangle. The mesher puts them where a face bends."""
        used, first = np.unique(self.triangles, return_index=True)
        middles = self.lifted(np.arange(len(self.triangles)), np.full(self.triangles.shape, 1 / 3))
        ends = Samples(self.vertices[used], self.corner_normals.reshape(-1, 3)[first], first // 3)
        return ends.joined(middles)

    def widths(self, owners: Indices) -> Floats:
        """For each owner of triangles, twice its area over its perimeter: the width, if it is a strip."""
        ends = np.sort(np.stack([self.triangles, self.triangles[:, _NEXT]], axis=2).reshape(-1, 2), axis=1)
        _, first, uses = np.unique(ends @ [len(self.vertices), 1], return_index=True, return_counts=True)
        outline = first[uses == 1]
        sides = lengths(self.vertices[ends[outline, 0]] - self.vertices[ends[outline, 1]])
        perimeters = np.bincount(owners[outline // 3], sides, owners.max() + 1)
        widths: Floats = 2 * np.bincount(owners, self.areas) / np.maximum(perimeters, 1e-300)
        return widths


def _spread(count: int) -> Floats:
    """Barycentric weights that fill a triangle evenly, from the plastic number's sequence."""
    square = (0.5 + np.arange(count)[:, None] / 1.324717957244746 ** np.array([1, 2])) % 1
    folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    weights: Floats = 0.01 + 0.97 * np.column_stack([1 - folded.sum(axis=1), folded])
    return weights
