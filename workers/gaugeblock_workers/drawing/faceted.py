"""How loose triangles join up: their neighbours, their clusters, and the faces that a bare mesh implies."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gaugeblock_workers.geometry.arrays import Floats, Indices, dots, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.shape.meshes import distinct_rows

_SMOOTH = np.cos(np.radians(28))
_WELD = 1e-7  # of the longest side


def faceted(vertices: ArrayLike, triangles: ArrayLike) -> Boundary:
    """Flat triangles, which are one face for as long as they meet smoothly."""
    corners = np.reshape(vertices, (-1, 3)).astype(float)[np.reshape(triangles, (-1, 3)).astype(np.int64)]
    corners = corners[lengths(_crossed(corners)) > 1e-12 * lengths(corners - corners[:, :1]).max(axis=1) ** 2]
    normals, across = flat_normals(corners), neighbours(corners)
    own, side = np.nonzero((across >= 0) & (dots(normals[:, None], normals[across]) > _SMOOTH))
    faces = _components(own, across[own, side], len(corners))
    numbers, in_cavity = np.arange(corners.size // 3), np.zeros(faces.max(initial=-1) + 1, bool)
    return Boundary(
        corners.reshape(-1, 3), normals.repeat(3, axis=0), numbers.reshape(-1, 3), faces, in_cavity
    )


def flat_normals(corners: Floats) -> Floats:
    return units(_crossed(corners))


def neighbours(corners: Floats) -> Indices:
    """For each triangle and corner, the triangle across the opposite side, or -1."""
    points = _welded(corners)
    first, second = points[:, [1, 2, 0]].ravel(), points[:, [2, 0, 1]].ravel()
    sides = np.minimum(first, second) * points.size + np.maximum(first, second)
    order = np.argsort(sides, kind="stable")
    paired = np.flatnonzero(sides[order[1:]] == sides[order[:-1]])
    across = np.full(points.size, -1)
    across[order[paired]], across[order[paired + 1]] = order[paired + 1] // 3, order[paired] // 3
    return across.reshape(-1, 3)


def clusters(corners: Floats) -> Indices:
    """For each triangle, a number that it shares with all those that it is joined to by corners."""
    points = _welded(corners)
    return _components(points[:, :2].ravel(), points[:, 1:].ravel(), points.max(initial=-1) + 1)[points[:, 0]]


def _crossed(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _welded(corners: Floats) -> Indices:
    if not len(points := corners.reshape(-1, 3)):
        return np.empty((0, 3), np.int64)
    cells = np.round((points - points.min(axis=0)) / (_WELD * np.ptp(points, axis=0).max()))
    return distinct_rows(cells)[1].reshape(-1, 3).astype(np.int64)


def _components(first: Indices, second: Indices, count: int) -> Indices:
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.array(connected_components(links, directed=False)[1], np.int64)
