"""What is drawn over the part, whatever form it was given in."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from gaugeblock_workers.drawing.bodies import boundary_of
from gaugeblock_workers.drawing.faceted import flat_normals, neighbours
from gaugeblock_workers.drawing.scene import Overlay, Point, Polylines, Role
from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask
from gaugeblock_workers.geometry.boundary import Boundary


class Pieces(NamedTuple):
    """Triangles that each lie within one triangle of a boundary."""

    parents: Indices
    weights: Floats
    """For each of their corners, barycentric in the parent."""

    @classmethod
    def whole(cls, parents: Indices) -> Self:
        return cls(parents, np.tile(np.eye(3), (len(parents), 1, 1)))

    @classmethod
    def joined(cls, *lots: "Pieces") -> Self:
        return cls._make(map(np.concatenate, zip(*lots, strict=True)))

    def only(self, which: Mask) -> "Pieces":
        return Pieces._make(column[which] for column in self)

    def corners(self, boundary: Boundary) -> Floats:
        return self.weights @ boundary.corners[self.parents]


@dataclass(frozen=True, eq=False)
class Mark:
    role: Role
    legend: str
    triangles: Floats = field(default_factory=lambda: np.empty((0, 3, 3)))
    edges: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))
    """Drawn in every view."""
    folds: Floats = field(default_factory=lambda: np.empty((0, 4, 3)))
    """Two ends, and the normals on either side. Drawn where the surface turns away from the eye."""
    point: Point | None = None

    @classmethod
    def of(cls, overlay: Overlay) -> Self:
        geometry, role, legend = overlay.geometry, overlay.role, overlay.legend
        if isinstance(geometry, Point):
            return cls(role, legend, point=geometry)
        if isinstance(geometry, Polylines):
            edges = [pair for line in geometry.lines for pair in itertools.pairwise(line)]
            return cls(role, legend, edges=np.array(edges, float).reshape(-1, 2, 3))
        boundary = boundary_of(geometry)
        return cls.on(boundary, Pieces.whole(np.arange(len(boundary.triangles))), role, legend)

    @classmethod
    def on(cls, boundary: Boundary, pieces: Pieces, role: Role, legend: str) -> Self:
        corners, normals = pieces.corners(boundary), flat_normals(boundary.corners)
        # A piece's side lies on its parent's where both of its ends give the opposite corner no weight.
        weightless = pieces.weights == 0
        piece, start, opposite = np.nonzero(weightless & weightless[:, [1, 2, 0]])
        ends = np.stack([corners[piece, start], corners[piece, (start + 1) % 3]], axis=1)
        own = pieces.parents[piece]
        other = neighbours(boundary.corners)[own, opposite]
        sharp = (other < 0) | (boundary.faces[own] != boundary.faces[other])
        folds = np.concatenate([ends, normals[own, None], normals[other, None]], axis=1)
        return cls(role, legend, corners, ends[sharp], folds[~sharp])

    def lines_towards(self, eye: Floats) -> Floats:
        facing = self.folds[:, 2:] @ eye > 1e-6
        return np.concatenate([self.edges, self.folds[facing[:, 0] != facing[:, 1], :2]])

    @property
    def extent(self) -> Floats:
        """Points that a view must hold to show all of it."""
        point = np.array(self.point.at if self.point else [], float)
        return np.concatenate([each.reshape(-1, 3) for each in (self.triangles, self.edges, point)])
