"""The nearest point of a boundary, and the nearest that faces a given way."""

import itertools
import os
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, cross, dots, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary, Samples

os.environ["IGL_NUM_THREADS"] = "1"  # the jail refuses threads
import igl

# Every normal is within 28 degrees of one of these. Each has a tree of the triangles within 50 of it.
_DIRECTIONS = units(np.array([way for way in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))
_IN_DIRECTION = np.cos(np.radians(50))
_PLAINLY_FACING = np.cos(np.radians(22))
_MANY_TRIANGLES, _LONG = 4000, 3
_LONG_RAY = 2.0**30  # libigl overlooks a triangle whose area times the ray's length is under 1e-6


class Matches(NamedTuple):
    """Where there is none, the distance is infinite."""

    distances: Floats
    points: Floats
    normals: Floats
    triangles: Indices


class Finder:
    """`slack` is how far sideways a point may miss a face, whose outline is only a polygon."""

    def __init__(self, boundary: Boundary) -> None:
        self.boundary = boundary
        self._whole = _Tree(boundary, np.arange(len(boundary.triangles)))
        self._by_direction: dict[int, _Tree] = {}

    def nearest(self, points: Floats, slack: float = 0) -> Matches:
        return self._measured(points, *self._whole.nearest(points), slack)

    def ahead(self, origins: Floats, ways: Floats) -> Matches:
        """Where rays first meet the mesh. A distance is to the flat triangle, and a point is over it."""
        distances, triangles = self._whole.ahead(origins, ways)
        flat = origins + np.where(np.isfinite(distances), distances, 0)[:, None] * ways
        return Matches(distances, *self.lifted(triangles, flat))

    def lifted(self, triangles: Indices, flat: Floats) -> Samples:
        return self.boundary.lifted(triangles, _weights(flat, self.boundary.corners[triangles]))

    def beneath(self, points: Floats) -> tuple[Indices, Floats]:
        """The nearest triangles, and the nearest points in them."""
        return self._whole.nearest(points)

    def beyond(self, points: Floats, limit: float, slack: float) -> Mask:
        """Which points are farther than `limit`. Most are settled by a landmark, which is quicker."""
        marks = KDTree(self.boundary.landmarks.points, balanced_tree=False, compact_nodes=False)
        far: Mask = np.isinf(marks.query(points, distance_upper_bound=limit / 2)[0])
        if far.any():
            far[far] = self.nearest(points[far], slack).distances > limit
        return far

    def facing(self, samples: Samples, nearest: Matches, reach: float, slack: float) -> Matches:
        """The nearest within `reach` that faces roughly as each sample does."""
        found = Matches._make(column.copy() for column in nearest)
        askew = dots(samples.normals, nearest.normals) < _PLAINLY_FACING
        found.distances[askew] = np.inf
        sought = np.flatnonzero(askew & (nearest.distances <= reach))
        ways = (samples.normals[sought] @ _DIRECTIONS.T).argmax(axis=1)
        asked, answers = [], []
        for way in np.unique(ways):
            if len((tree := self._tree(way)).triangles):
                asked.append(sought[ways == way])
                answers.append(tree.nearest(samples.points[asked[-1]]))
        if asked:
            which, (triangles, flat) = np.concatenate(asked), map(np.concatenate, zip(*answers, strict=True))
            better = self._measured(samples.points[which], triangles, flat, slack)
            for column, values in zip(found, better, strict=True):
                column[which] = values
        found.distances[found.distances > reach] = np.inf
        return found

    def share_facing(self, samples: Samples, within: float, degrees: float) -> float:
        """The share of these neighbouring samples that have a triangle so near, and facing so. Slow."""
        corners = self.boundary.corners
        low, high = samples.points.min(axis=0) - within, samples.points.max(axis=0) + within
        near = np.flatnonzero(((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1))
        cosines = self.boundary.corner_normals[near] @ samples.normals.T
        trees = (
            _Tree(self.boundary, near[fits]) for fits in np.cos(np.radians(degrees)) < cosines.max(axis=1).T
        )
        met = [
            len(tree.triangles) > 0 and lengths(tree.nearest(point[None])[1][0] - point) <= within
            for point, tree in zip(samples.points, trees, strict=True)
        ]
        return sum(map(bool, met)) / len(met)

    def _tree(self, way: int) -> "_Tree":
        if way not in self._by_direction:
            facing = self.boundary.directions @ _DIRECTIONS[way] > _IN_DIRECTION
            self._by_direction[way] = _Tree(self.boundary, np.flatnonzero(facing))
        return self._by_direction[way]

    def _measured(self, points: Floats, triangles: Indices, flat: Floats, slack: float) -> Matches:
        on = self.lifted(triangles, flat)
        offsets = points - on.points
        above = dots(offsets, on.normals)
        aside = np.maximum(lengths(offsets - above[:, None] * on.normals) - slack, 0)
        return Matches(np.hypot(above, aside), *on)


class _Tree:
    """A few long triangles among many small ones would swell every box above them, so they go apart."""

    def __init__(self, boundary: Boundary, triangles: Indices) -> None:
        self.triangles, parts = triangles, [triangles]
        if len(triangles) > _MANY_TRIANGLES:
            spans = np.ptp(boundary.corners[triangles], axis=1).max(axis=1)
            long = spans > _LONG * np.percentile(spans, 90)
            parts = [triangles[~long], triangles[long]]
        self._parts = [
            (part, (boundary.vertices, boundary.triangles[part]), igl.AABB()) for part in parts if len(part)
        ]
        for _, mesh, tree in self._parts:
            tree.init(*mesh)

    def nearest(self, points: Floats) -> tuple[Indices, Floats]:
        found: list[tuple[Any, Any, Any]] = []
        for part, mesh, tree in self._parts:
            squares, which, flat = tree.squared_distance(*mesh, np.ascontiguousarray(points))
            found.append((squares, part[which], flat))
        (squares, triangles, flat), (rivals, their_triangles, their_flat) = found[0], found[-1]
        if (nearer := rivals < squares).any():
            triangles[nearer], flat[nearer] = their_triangles[nearer], their_flat[nearer]
        return triangles, flat

    def ahead(self, origins: Floats, ways: Floats) -> tuple[Floats, Indices]:
        distances, triangles = np.full(len(origins), np.inf), np.zeros(len(origins), np.int64)
        for part, mesh, tree in self._parts if len(origins) else ():
            rays = map(np.ascontiguousarray, (origins, ways * _LONG_RAY))
            which, runs, _ = tree.intersect_ray_first(*mesh, *rays)
            runs *= _LONG_RAY
            nearer = (which >= 0) & (runs < distances)
            distances[nearer], triangles[nearer] = runs[nearer], part[which[nearer]]
        return distances, triangles


def _weights(points: Floats, corners: Floats) -> Floats:
    """Barycentric, for points that lie in their triangles."""
    spokes = corners - points[:, None]
    areas = lengths(cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]])) + 1e-300
    weights: Floats = areas / areas.sum(axis=1, keepdims=True)
    return weights
