"""The rooms into which triangles divide space, found from where they lie and not from how they face."""

from typing import Any

import numpy as np

from gaugeblock_workers.shape import seams
from gaugeblock_workers.shape.meshes import Mesh
from gaugeblock_workers.shape.seams import Indices
from gaugeblock_workers.shape.topology import groups

# Triangles that lie on each other are ordered as if lifted apart, in a direction that no part favours.
_LIFT = 1e-7 * np.array([0.31, 0.53, 0.79])


def on_either_side(surface: Mesh) -> Indices:
    """For each triangle, the numbers of the rooms behind it and in front of it. No triangle may repeat.

    Rooms are bounded by triangles that are joined at edges, so each such cluster has an outside of its own.
    """
    starts, ends, numbers = seams.edges(surface)
    order = np.lexsort((_angles(surface, starts, ends, numbers), numbers))
    # Around an edge, each triangle looks across a room at the next, and the last at the first.
    firsts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    following = np.roll(order, -1)
    following[np.append(firsts[1:], len(order)) - 1] = order[firsts]
    leading_side = 2 * (order // 3) + (starts < ends)[order]
    trailing_side = 2 * (following // 3) + (starts > ends)[following]
    return groups(leading_side, trailing_side, 2 * len(surface.triangles)).reshape(-1, 2)


def _angles(surface: Mesh, starts: Indices, ends: Indices, numbers: Indices) -> Any:
    """How far each triangle is turned about each of its edges. Between only two, any order is right."""
    angles = np.zeros(len(numbers))
    crowded = np.bincount(numbers)[numbers] > 2
    low, high, apex = (
        surface.vertices[corner[crowded]]
        for corner in (
            np.minimum(starts, ends),
            np.maximum(starts, ends),
            np.roll(surface.triangles, 1, axis=1).ravel(),
        )
    )
    axis = _unit(high - low)
    across = _unit(np.cross(axis, _LIFT))
    turning = _unit(np.cross(axis, apex - low))
    angles[crowded] = np.arctan2(
        (turning * np.cross(axis, across)).sum(axis=1), (turning * across).sum(axis=1)
    )
    # A sheet is lifted as one, or it would be above its neighbour at one edge and below it at another.
    count, plain = len(surface.triangles), np.flatnonzero(~crowded)
    sheets = groups(plain // 3, count + numbers[plain], count + len(numbers))[:count]
    angles[crowded] += turning @ _LIFT * (sheets / (sheets.max() + 1)).repeat(3)[crowded]
    return angles


def _unit(vectors: Any) -> Any:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
