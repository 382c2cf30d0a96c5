"""From two meshes to their likeness. Runs in an inspector that reads no BREP."""

import functools
import json

import numpy as np
from scipy.spatial import KDTree

from gaugeblock_workers.shape import solids, topology
from gaugeblock_workers.shape.facts import Comparison, Outline
from gaugeblock_workers.shape.meshes import Mesh, Points

SURFACE_POINTS = 8192
# Booleans are exact to a share of the largest coordinate, so beyond this they would blur the reference.
_FARTHEST = 1e6


class _Target:
    """All that can be known of a reference before any answer, in its own unit box."""

    def __init__(self, data: bytes) -> None:
        self.mesh = Mesh.from_bytes(data)
        self.outline = _outline(self.mesh)
        aligned = self.mesh.in_box_of(self.mesh)
        self.solid = aligned.solid()
        self.points = _tree(_surface_points(aligned, seed=0))


_target = functools.lru_cache(maxsize=4)(_Target)


def transform(meshes: bytes, *, split: int, align: str, worst_chamfer: float) -> bytes:
    """`meshes` is the reference's, and from `split` on the answer's."""
    target, answer = _target(meshes[:split]), Mesh.from_bytes(meshes[split:])
    aligned = answer.in_box_of(answer if align == "unit-box" else target.mesh)
    outline = _outline(answer)
    within_reach = abs(aligned.vertices).max() < _FARTHEST
    scale = (aligned.size.max() / answer.size.max()) ** 3
    comparison = Comparison(
        answer=outline,
        reference=target.outline,
        valid=answer.valid,
        iou=round(_iou(aligned, target), 6) if within_reach else 0.0,
        chamfer=min(_short(_chamfer(aligned, target)), worst_chamfer) if within_reach else worst_chamfer,
        volume_ratio=_short(outline.volume * scale / target.solid.volume()),
    )
    return json.dumps(comparison, default=vars).encode()


def _iou(answer: Mesh, target: _Target) -> float:
    solid, wanted = answer.solid(), target.solid.volume()
    shared = (solid ^ target.solid).volume()
    # Where a surface passes through itself, these are the least overlap and the most excess it can have.
    miscounted = solids.miscounted_volume(solid)
    overlap, excess = shared - miscounted / 2, solid.volume() - shared + miscounted
    return float(np.clip(overlap / (wanted + max(excess, 0)), 0, 1))


def _chamfer(answer: Mesh, target: _Target) -> float:
    points = _tree(_surface_points(answer, seed=1))
    distance = sum(
        np.square(there.query(here.data[here.indices])[0]).mean()
        for here, there in ((points, target.points), (target.points, points))
    )
    return float(distance)


def _tree(points: Points) -> KDTree:
    return KDTree(points, balanced_tree=False)


def _surface_points(mesh: Mesh, seed: int) -> Points:
    corners = _in_fixed_order(mesh)
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).cumsum()
    # NumPy promises that this generator's numbers never change.
    draws = np.random.RandomState(seed).random_sample((SURFACE_POINTS, 3))
    chosen = np.searchsorted(areas, draws[:, 0] * areas[-1])
    weights = np.where(draws[:, 1:].sum(axis=1, keepdims=True) > 1, 1 - draws[:, 1:], draws[:, 1:])
    points: Points = corners[chosen, 0] + np.einsum("ns,nsd->nd", weights, sides[chosen])
    return points


def _in_fixed_order(mesh: Mesh) -> Points:
    """The kernel may list a part's faces by their addresses, which differ from one process to the next."""
    order = np.lexsort(mesh.vertices.round(9).T)
    ranks = np.sort(np.argsort(order)[mesh.triangles], axis=1)
    corners: Points = mesh.vertices[order][ranks[np.lexsort(ranks.T)]]
    return corners


def _outline(mesh: Mesh) -> Outline:
    bodies, holes = topology.bodies_and_holes(mesh)
    corners = mesh.corners - mesh.centre
    volume = (np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum() / 6
    x, y, z, length, width, height = map(_short, (*mesh.vertices.min(axis=0), *mesh.size))
    return Outline((x, y, z), (length, width, height), _short(volume), bodies, holes, len(mesh.triangles))


def _short(number: float) -> float:
    return float(f"{number:.7g}") + 0.0
