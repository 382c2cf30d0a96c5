"""Joining loose triangles where they meet, whichever way they face."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from gaugeblock_workers.shape.meshes import Mesh

Indices = NDArray[np.intp]


def sewn(surface: Mesh, reach: float) -> Mesh:
    """Triangles that meet to within `reach` then share whole edges."""
    surface = welded(surface, reach)
    while (split := _split_once(surface, reach)) is not None:
        surface = split
    return surface


def welded(surface: Mesh, reach: float) -> Mesh:
    """Corners on open edges become one where they are within `reach`."""
    merged = surface.native().merge(reach)
    renumbered = np.arange(len(surface.vertices), dtype=np.uint32)
    renumbered[list(merged.merge_from_vert)] = merged.merge_to_vert
    return Mesh(surface.vertices, renumbered[surface.triangles])


def edges(surface: Mesh) -> tuple[Indices, Indices, Indices]:
    """Three for each triangle: the start, the end, and a number that is the same in either direction."""
    starts = surface.triangles.ravel().astype(np.intp)
    ends = np.roll(surface.triangles, -1, axis=1).ravel().astype(np.intp)
    pairs = np.minimum(starts, ends) * len(surface.vertices) + np.maximum(starts, ends)
    return starts, ends, np.unique(pairs, return_inverse=True)[1]


def rim(surface: Mesh) -> Any:
    """Which of its `edges` have a triangle that no other pairs off with."""
    starts, ends, numbers = edges(surface)
    return (np.bincount(numbers)[numbers] % 2 == 1) & (starts != ends)


def _split_once(surface: Mesh, reach: float) -> Mesh | None:
    """Cut in two each triangle that has another's corner along an open edge. None if there is none."""
    points, (starts, ends, _), unpaired = surface.vertices, edges(surface), np.flatnonzero(rim(surface))
    if not len(unpaired):
        return None
    loose = np.union1d(starts[unpaired], ends[unpaired])
    spans = points[ends[unpaired]] - points[starts[unpaired]]
    middles, lengths = points[starts[unpaired]] + spans / 2, np.linalg.norm(spans, axis=1)
    nearby = KDTree(points[loose]).query_ball_point(middles, lengths * (0.5 - 1e-9))
    which = np.repeat(np.arange(len(unpaired)), [len(found) for found in nearby])
    corner = loose[np.concatenate(nearby).astype(np.intp)]
    offsets = points[corner] - middles[which]
    edge = unpaired[which]
    along = np.linalg.norm(np.cross(offsets, spans[which]), axis=1) < reach * lengths[which]
    along &= (corner != starts[edge]) & (corner != ends[edge])
    if not along.any():
        return None
    # The corner nearest the middle halves what is left to do.
    order = np.flatnonzero(along)[np.argsort(np.linalg.norm(offsets[along], axis=1), kind="stable")]
    cut, first = np.unique(edge[order] // 3, return_index=True)
    edge, corner = edge[order[first]], corner[order[first]]
    apex = surface.triangles[cut, (edge + 2) % 3]
    halves = np.column_stack([starts[edge], corner, apex]), np.column_stack([corner, ends[edge], apex])
    return Mesh(
        points, np.concatenate([np.delete(surface.triangles, cut, axis=0), *halves]).astype(np.uint32)
    )
