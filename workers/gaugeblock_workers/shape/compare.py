"""From two meshes to their likeness. Runs in an inspector that reads no BREP."""

import functools
import json

import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.shape import solids, topology
from gaugeblock_workers.shape.chamfer import Cloud
from gaugeblock_workers.shape.facts import Comparison, Outline
from gaugeblock_workers.shape.meshes import Mesh, volumes

# Booleans are exact to a share of the largest coordinate, so beyond this they would blur the reference.
_FARTHEST = 1e6


class _Target:
    """All that can be known of a reference before any answer, in its own unit box."""

    def __init__(self, data: bytes) -> None:
        self.mesh = Mesh.from_bytes(data)
        self.outline = _outline(self.mesh)
        aligned = self.mesh.in_box_of(self.mesh)
        self.solid = aligned.solid()
        self.cloud = Cloud(aligned, seed=0)


_target = functools.lru_cache(maxsize=4)(_Target)


def transform(meshes: bytes, *, split: int, align: str, worst_chamfer: float) -> bytes:
    """`meshes` is the reference's, and from `split` on the answer's."""
    target, answer = _target(meshes[:split]), Mesh.from_bytes(meshes[split:])
    aligned = answer.in_box_of(answer if align == "unit-box" else target.mesh)
    outline = _outline(answer)
    iou, chamfer = 0.0, worst_chamfer
    if abs(aligned.vertices).max() < _FARTHEST:
        iou, chamfer = overlap(aligned, target.solid), Cloud(aligned, seed=1).chamfer(target.cloud)
    scale = (aligned.size.max() / answer.size.max()) ** 3
    comparison = Comparison(
        answer=outline,
        reference=target.outline,
        iou=round(iou, 6),
        chamfer=_short(min(chamfer, worst_chamfer)),
        volume_ratio=_short(outline.volume * scale / target.solid.volume()),
    )
    return json.dumps(comparison, default=vars).encode()


def overlap(answer: Mesh, reference: Manifold) -> float:
    """The IoU."""
    solid, wanted = answer.solid(), reference.volume()
    shared = (solid ^ reference).volume()
    # Where a surface passes through itself, these are the least overlap and the most excess it can have.
    miscounted = solids.miscounted_volume(solid)
    least, excess = shared - miscounted / 2, solid.volume() - shared + miscounted
    return float(np.clip(least / (wanted + max(excess, 0)), 0, 1))


def _outline(mesh: Mesh) -> Outline:
    bodies, holes = topology.bodies_and_holes(mesh)
    volume = volumes(mesh.corners - mesh.centre).sum()
    x, y, z, length, width, height = map(_short, (*mesh.vertices.min(axis=0), *mesh.size))
    return Outline((x, y, z), (length, width, height), _short(volume), bodies, holes, len(mesh.triangles))


def _short(number: float) -> float:
    return float(f"{number:.7g}") + 0.0
