"""The moves that might put one mesh onto another, and a quick guess at how well each does."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.geometry.arrays import Floats, cross, dots, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.inertia import Inertia
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.poses import Pose
from gaugeblock_workers.part.rotations import Landmarks, candidates
from gaugeblock_workers.shape import topology
from gaugeblock_workers.shape.chamfer import spread_over
from gaugeblock_workers.shape.meshes import Mesh, areas
from gaugeblock_workers.shape.solids import DEFLECTION

# Shares by which two shapes with an IoU of 0.99 are taken to differ at most.
_RADII, _AREA, _MOMENTS = 0.03, 0.05, 0.06
_SMOOTH = np.cos(np.radians(25))
_POINTS = 512


class Body:
    """A mesh, and what is known of it. The dearer facts are worked out only if they are asked for."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.inertia = mesh, Inertia.of(mesh)
        self.area = float(areas(mesh.corners).sum())
        self.moments: Floats = self.inertia.moments / self.inertia.unit**2
        self.noticed = DEFLECTION * float(lengths(mesh.size))
        """The least distance that its meshing cannot account for."""

    def resembles(self, other: "Body") -> bool:
        """By what no shift, turn or scale changes."""
        radii = [np.linalg.eigvalsh(body.moments) ** 0.5 for body in (self, other)]
        spreads = [body.area / body.inertia.unit**2 for body in (self, other)]
        return np.allclose(radii[0], radii[1], _RADII, 0) and np.allclose(spreads[0], spreads[1], _AREA, 0)

    @cached_property
    def points(self) -> Floats:
        """On its surface. The first few are spread over all of it too."""
        return np.random.RandomState(0).permutation(spread_over(self.mesh, seed=0, count=_POINTS))

    @cached_property
    def solid(self) -> Manifold:
        """In its unit box."""
        return self.mesh.in_box_of(self.mesh).solid()

    @cached_property
    def finder(self) -> Finder:
        return Finder(self._boundary)

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks(Model(self._boundary, self.mesh))

    @cached_property
    def _boundary(self) -> Boundary:
        """A mesh has lost its faces, so they are taken to end at its creases."""
        corners = self.mesh.corners
        spans = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        real = lengths(spans) > 1e-12 * self.area
        triangles, normals = self.mesh.triangles[real].astype(np.int64), units(spans[real])
        ends = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)]).reshape(2, -1), axis=0)
        edges = ends[0] * len(self.mesh.vertices) + ends[1]
        order = np.argsort(edges, kind="stable")
        one, other = order[:-1] // 3, order[1:] // 3
        joined = (np.diff(edges[order]) == 0) & (dots(normals[one], normals[other]) > _SMOOTH)
        faces = topology.groups(one[joined], other[joined], len(triangles)).astype(np.int64)
        apart = np.arange(triangles.size).reshape(-1, 3)
        no_cavity = np.zeros(faces.max() + 1, bool)
        return Boundary(corners[real].reshape(-1, 3), normals.repeat(3, axis=0), apart, faces, no_cavity)


def unturned(answer: Body, reference: Body) -> Floats:
    """The one rotation that turns nothing, if both spread alike as they are."""
    return _agreeing(np.eye(3)[None], answer, reference)


def turns(answer: Body, reference: Body) -> Floats:
    """The rotations after which both spread alike, the smallest first."""
    rotations = _agreeing(candidates(reference.landmarks, answer.landmarks), answer, reference)
    traces = np.trace(rotations, axis1=1, axis2=2).round(4)
    order = np.argsort(-traces, kind="stable")
    turned: Floats = rotations[order[traces[order] < 3]]
    return turned


def placed(answer: Body, reference: Body, rotations: Floats, scaled: bool) -> Iterator[Pose]:
    """By the bounding box, which no fault inside it moves, and by the mass, which no whisker moves."""
    for rotation in rotations:
        turned = answer.mesh._replace(vertices=answer.mesh.vertices @ rotation.T)
        scale = float(reference.mesh.size.max() / turned.size.max()) if scaled else 1.0
        yield Pose(rotation, scale, reference.mesh.centre - scale * turned.centre)
        scale = reference.inertia.unit / answer.inertia.unit if scaled else 1.0
        yield Pose(rotation, scale, reference.inertia.centre - scale * rotation @ answer.inertia.centre)


def likely_losses(poses: list[Pose], answer: Body, reference: Body, points: int = _POINTS) -> Floats:
    """About 1 - IoU, where that is small: the volume between the surfaces, over the reference's."""
    rotations, scales, shifts = map(np.array, zip(*poses, strict=True))
    moved = scales[:, None, None] * answer.points[:points] @ rotations.transpose(0, 2, 1) + shifts[:, None]
    moved = moved.reshape(-1, 3)
    gaps = lengths(moved - reference.finder.beneath(moved)[1]).reshape(len(poses), -1)
    losses: Floats = gaps.mean(axis=1) * reference.area / reference.inertia.unit**3
    return losses


def _agreeing(rotations: Floats, answer: Body, reference: Body) -> Floats:
    errors = rotations @ answer.moments @ rotations.transpose(0, 2, 1) - reference.moments
    agreeing: Floats = rotations[abs(errors).max(axis=(1, 2)) <= _MOMENTS * np.trace(reference.moments)]
    return agreeing
