"""Points on a mesh's surface, and how far two sets of them lie from each other."""

import functools

import numpy as np
from pykdtree.kdtree import KDTree

from gaugeblock_workers.shape.meshes import Mesh, Points, areas

SURFACE_POINTS = 8192


class Cloud:
    """Points spread evenly by area. The same mesh and seed always give the same ones."""

    def __init__(self, mesh: Mesh, seed: int) -> None:
        self._points = spread_over(mesh, seed, SURFACE_POINTS)
        self._tree = KDTree(self._points)

    def chamfer(self, other: "Cloud") -> float:
        return self._mean_square_from(other) + other._mean_square_from(self)

    def _mean_square_from(self, other: "Cloud") -> float:
        return float(self._tree.query(other._points, sqr_dists=True)[0].mean())


def spread_over(mesh: Mesh, seed: int, count: int) -> Points:
    corners, (shares, weights) = _in_fixed_order(mesh), _draws(seed, count)
    sides = corners[:, 1:] - corners[:, :1]
    covered = areas(corners).cumsum()
    chosen = np.searchsorted(covered, shares * covered[-1])
    points: Points = corners[chosen, 0] + np.einsum("ns,nsd->nd", weights, sides[chosen])
    return points


@functools.cache
def _draws(seed: int, count: int) -> tuple[Points, Points]:
    """For each point, its share of the total area, and its place along two sides of its triangle."""
    generator = np.random.RandomState(seed)  # NumPy promises that this one's numbers never change
    shares, weights = generator.random_sample(count), generator.random_sample((count, 2))
    # Sorted, so that neighbours are looked up one after another.
    return np.sort(shares), np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)


def _in_fixed_order(mesh: Mesh) -> Points:
    """The kernel may list a part's faces by their addresses, which differ from one process to the next."""
    order = np.lexsort(mesh.vertices.round(9).T)
    ranks = np.sort(np.argsort(order)[mesh.triangles], axis=1)
    corners: Points = mesh.vertices[order][ranks[np.lexsort(ranks.T)]]
    return corners
