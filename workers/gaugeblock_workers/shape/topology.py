"""The separate surfaces of a closed mesh, and the bodies and through holes that they make."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gaugeblock_workers.shape.meshes import Mesh, areas, volumes

# Booleans can leave skins of no thickness where faces coincide. This is a share of the longest side.
_THINNEST = 1e-9


def shells(mesh: Mesh) -> list[Mesh]:
    return split(mesh, _labels(mesh)[mesh.triangles[:, 0]])


def split(mesh: Mesh, labels: NDArray[np.intp]) -> list[Mesh]:
    """A mesh for each label that its triangles have."""
    ends = np.unique(labels, return_counts=True)[1].cumsum()
    pieces = np.split(mesh.triangles[np.argsort(labels, kind="stable")], ends[:-1])
    renumbered = (np.unique(piece, return_inverse=True) for piece in pieces)
    return [Mesh(mesh.vertices[used], new.reshape(-1, 3).astype(np.uint32)) for used, new in renumbered]


def bodies_and_holes(mesh: Mesh) -> tuple[int, int]:
    bodies, _, holes = counts(mesh)
    return bodies, holes


def counts(mesh: Mesh) -> tuple[int, int, int]:
    """Bodies, cavities and through holes, which are the sum of every surface's genus."""
    labels = _labels(mesh)
    owners = labels[mesh.triangles[:, 0]]
    corners = mesh.in_box_of(mesh).corners
    enclosed = np.bincount(owners, volumes(corners))
    real = abs(enclosed) > _THINNEST * np.bincount(owners, areas(corners))
    # Euler's formula, for a closed surface with three edges to every two triangles.
    genus = 1 - (np.bincount(labels) - np.bincount(owners) // 2) // 2
    return int((enclosed[real] > 0).sum()), int((enclosed[real] < 0).sum()), int(genus[real].sum())


def groups(starts: NDArray[Any], ends: NDArray[Any], count: int) -> NDArray[np.intp]:
    """For each of `count` things, a number that it shares with all that it is linked to."""
    links = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def linked(pairs: Iterable[tuple[int, int]], count: int) -> NDArray[np.intp]:
    starts, ends = np.array(list(pairs), int).reshape(-1, 2).T
    return groups(starts, ends, count)


def _labels(mesh: Mesh) -> NDArray[np.intp]:
    """For each vertex, the number of its surface."""
    return groups(mesh.triangles[:, :2].ravel(), mesh.triangles[:, 1:].ravel(), len(mesh.vertices))
